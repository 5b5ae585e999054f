#include "host/monitor/profile_text.hpp"

#include <sstream>

#define TOML_ENABLE_WINDOWS_COMPAT 0
#include <toml++/toml.h>

#include <assay/text.hpp>

#include "host/suite/encoding.hpp"
#include "host/system/files.hpp"

namespace assay::host {
namespace {

Position position_of(const toml::source_region& region, Position file) {
  file.line = static_cast<int>(region.begin.line);
  file.column = static_cast<int>(region.begin.column);
  return file;
}

/// As --set would spell it, so that both meet the same rules. Nothing if it is no single value.
std::optional<std::string> text_of(const toml::node& node, std::string_view whole) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
  if (node.is_floating_point()) {  // As it is written, for 1.000 may be meant as a thousand.
    const toml::source_region& region = node.source();
    for (uint32_t line = 1; line < region.begin.line; ++line)
      whole.remove_prefix(whole.find('\n') + 1);
    return std::string(
        whole.substr(region.begin.column - 1, region.end.column - region.begin.column));
  }
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  return std::nullopt;
}

std::string read_text(const std::string& path, const Position& file) {
  constexpr uint64_t largest_bytes = 1 << 20;
  try {
    const std::string bytes = read_file(path, largest_bytes);
    if (bytes.size() > largest_bytes) throw Failed("a profile has at most 1 MiB");
    return plain_text(bytes, file);
  } catch (const Failed& failure) {
    throw InputError({}, failure.what());
  }
}

toml::table parse(const std::string& text, const Position& file) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& fault) {
    const std::string cause(fault.description());
    // plain_text() lets no other control character through than the end of a line.
    const bool is_unclosed = cause.find("control characters") != std::string::npos;
    throw InputError(position_of(fault.source(), file), is_unclosed
                                                            ? "a quote on this line is not closed"
                                                            : "this is not TOML: " + cause);
  }
}

std::string quoted(const std::string& text) {
  std::ostringstream toml;
  toml << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return toml.str();
}

std::string key_text(const std::string& key) {
  return is_plain_name(key) && key.find_first_of(".+") == std::string::npos ? key : quoted(key);
}

}  // namespace

Profile read_profile(const std::string& path, const ProfileChoices& choices,
                     Diagnostics& diagnostics) {
  const Position file = Position::of(path);
  const std::string whole = read_text(path, file);
  const toml::table table = parse(whole, file);
  Profile profile = choices.defaults();
  const toml::table usual = parse(toml_of(profile), file);
  const auto read = [&](const std::string& key, const toml::node& node) {
    const Position at = position_of(node.source(), file);
    const bool is_prose =
        key == "name" || key == "description" || key == "version" || key.starts_with("metadata.");
    const auto text = text_of(node, whole);
    if (is_prose && !node.is_string())
      return diagnostics.error(at, key + ": expected a string; put it in quotes");
    if (!text) return diagnostics.error(at, key + ": expected a single value");
    set_key(profile, key, *text, at, choices, diagnostics);
  };
  for (const auto& member : table) {
    const std::string key(member.first.str());
    if (key != "metadata" || !member.second.is_table()) {
      read(key, member.second);
      continue;
    }
    for (const auto& entry : *member.second.as_table()) {
      const std::string label(entry.first.str());
      read("metadata." + label, entry.second);
      if (usual.contains(label) && !table.contains(label)) {
        diagnostics.warning(position_of(entry.first.source(), file),
                            label + " is only metadata here; to set it, move it above [metadata]");
      }
    }
  }
  if (!table.contains("name"))
    diagnostics.error({file.file, 1, 1},
                      "name: it is required; add a line such as name = \"mine\"");
  return profile;
}

std::string toml_of(const Profile& profile) {
  std::string text;
  const auto add = [&](const std::string& key, const std::string& value) {
    text += key + " = " + value + "\n";
  };
  const std::string intensity = number_text(profile.load_intensity);
  add("name", quoted(profile.name));
  add("description", quoted(profile.description));
  add("version", quoted(profile.version));
  add("refresh_ms", std::to_string(profile.refresh_ms));
  add("device_index", std::to_string(profile.device_index));
  add("backend", quoted(profile.backend));
  add("load_intensity", intensity.size() == 1 ? intensity + ".0" : intensity);
  add("workload", quoted(profile.workload));
  add("problem_size", std::to_string(profile.problem_size));
  add("threads", std::to_string(profile.threads));
  add("deterministic", profile.deterministic ? "true" : "false");
  if (!profile.metadata.empty()) text += "\n[metadata]\n";
  for (const auto& [key, value] : profile.metadata) add(key_text(key), quoted(value));
  return text;
}

}  // namespace assay::host
