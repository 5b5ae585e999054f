#include "host/monitor/profile_toml.hpp"

#include <sstream>
#include <tuple>

#define TOML_ENABLE_WINDOWS_COMPAT 0
#include <toml++/toml.h>

#include <assay/text.hpp>

#include "common/unicode.hpp"
#include "host/suite/encoding.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/files.hpp"
#include "host/system/input_files.hpp"

namespace assay::host {
namespace {

Position position_of(const toml::source_region& region, Position file) {
  file.line = static_cast<int>(region.begin.line);
  file.column = static_cast<int>(region.begin.column);
  return file;
}

/// The parser counts columns in characters.
size_t offset_of(const toml::source_position& position, std::string_view whole) {
  size_t offset = 0;
  for (uint32_t line = 1; line < position.line; ++line) offset = whole.find('\n', offset) + 1;
  for (uint32_t column = 1; column < position.column && offset < whole.size(); ++column)
    offset += first_character(whole.substr(offset)).bytes;
  return offset;
}

/// As --set would spell it, so that both meet the same rules. Nothing if it is no single value.
std::optional<std::string> text_of(const toml::node& node, std::string_view whole) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
  if (node.is_floating_point()) {  // As it is written, for 1.000 may be meant as a thousand.
    const size_t start = offset_of(node.source().begin, whole);
    return std::string(whole.substr(start, offset_of(node.source().end, whole) - start));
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

bool is_toml(const std::string& text) {
  try {
    std::ignore = toml::parse(text);
    return true;
  } catch (const toml::parse_error&) {
    return false;
  }
}

toml::table parse(const std::string& text, const Position& file) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& fault) {
    // The parser blames the line break. So see whether a quote before it mends the line.
    const std::string head =
        text.substr(0, text.find('\n', offset_of({fault.source().begin.line, 1}, text)));
    const bool is_unclosed = !is_toml(head) && (is_toml(head + '"') || is_toml(head + '\''));
    throw InputError(position_of(fault.source(), file),
                     is_unclosed ? "a quote on this line is not closed"
                                 : "this is not TOML: " + std::string(fault.description()));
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

/// Keys with their values as TOML.
using Entries = std::vector<std::pair<std::string, std::string>>;

Entries settings_of(const Profile& profile) {
  const std::string intensity = number_text(profile.load_intensity);
  Entries entries{{"name", quoted(profile.name)},
                  {"description", quoted(profile.description)},
                  {"version", quoted(profile.version)},
                  {"refresh_ms", std::to_string(profile.refresh_ms)},
                  {"device_index", std::to_string(profile.device_index)},
                  {"backend", quoted(profile.backend)},
                  {"load_intensity", intensity.size() == 1 ? intensity + ".0" : intensity},
                  {"workload", quoted(profile.workload)},
                  {"problem_size", std::to_string(profile.problem_size)},
                  {"threads", std::to_string(profile.threads)},
                  {"deterministic", profile.deterministic ? "true" : "false"}};
  if (profile.duration)
    entries.emplace_back("duration", quoted(exact_time_text(*profile.duration)));
  if (profile.max_temperature_c)
    entries.emplace_back("max_temperature_c", number_text(*profile.max_temperature_c));
  if (profile.devices) {
    Words indices;
    for (const uint64_t index : *profile.devices) indices.push_back(std::to_string(index));
    entries.emplace_back("devices", quoted(indices.empty() ? "all" : join(indices, ",")));
  }
  return entries;
}

/// Changes one value at a time in a valid profile's text, and leaves the rest as the user wrote it.
class Editor {
 public:
  explicit Editor(std::string text) : text_(std::move(text)) {
    if (!text_.ends_with('\n')) text_ += '\n';
  }

  void set(const std::string& key, const std::string& value) {
    const toml::table table = toml::parse(text_);
    if (const toml::node* node = table.get(key)) return replace(*node, value);
    size_t end = 0;
    for (const auto& [name, node] : table) {
      if (!node.is_table()) end = std::max(end, line_after(node));
    }
    text_.insert(end, key + " = " + value + "\n");
  }

  void set_metadata(const std::string& key, const std::string& value) {
    const toml::table table = toml::parse(text_);
    const toml::table* metadata = table["metadata"].as_table();
    const std::string entry = key_text(key) + " = " + value;
    if (const toml::node* spelt_out = table.get("metadata." + key)) {
      replace(*spelt_out, value);
    } else if (metadata == nullptr) {
      text_ += "\n[metadata]\n" + entry + "\n";
    } else if (const toml::node* node = metadata->get(key)) {
      replace(*node, value);
    } else if (const size_t start = offset_of(metadata->source().begin, text_);
               metadata->is_inline()) {
      text_.insert(start + 1, entry + (metadata->empty() ? "" : ", "));
    } else {
      text_ += (text_[start] == '[' ? "" : "metadata.") + entry + "\n";
    }
  }

  const std::string& text() const { return text_; }

 private:
  size_t line_after(const toml::node& node) const {
    return text_.find('\n', offset_of(node.source().end, text_)) + 1;
  }

  void replace(const toml::node& node, const std::string& value) {
    const size_t start = offset_of(node.source().begin, text_);
    text_.replace(start, offset_of(node.source().end, text_) - start, value);
  }

  std::string text_;
};

}  // namespace

Profile read_profile(const std::string& path, const ProfileChoices& choices,
                     Diagnostics& diagnostics) {
  const Position file = Position::of(path);
  note_input_file(path, "a profile");
  const std::string whole = read_text(path, file);
  const toml::table table = parse(whole, file);
  Profile profile = choices.defaults();
  Profile with_every_key = profile;
  with_every_key.duration.emplace();
  with_every_key.max_temperature_c.emplace();
  with_every_key.devices.emplace();
  const toml::table usual = parse(toml_of(with_every_key), file);
  const auto read = [&](const std::string& key, const toml::node& node) {
    const Position at = position_of(node.source(), file);
    const bool is_prose =
        key == "name" || key == "description" || key == "version" || key.starts_with("metadata.");
    const auto text = text_of(node, whole);
    if (is_prose && !node.is_string())
      return diagnostics.error(at, key + ": expected a string; put it in quotes");
    if (!text && key == "devices")
      return diagnostics.error(at, R"(devices: expected a string, such as "all" or "0,1")");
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
  for (const auto& [key, value] : settings_of(profile)) add(key, value);
  if (!profile.metadata.empty()) text += "\n[metadata]\n";
  for (const auto& [key, value] : profile.metadata) add(key_text(key), quoted(value));
  return text;
}

std::string toml_like(const std::string& path, const Profile& profile,
                      const ProfileChoices& choices) {
  Profile before;
  try {
    Diagnostics diagnostics;
    before = read_profile(path, choices, diagnostics);
    diagnostics.require_none();
  } catch (const InputError&) {
    return toml_of(profile);
  }
  Editor editor(read_text(path, Position::of(path)));
  const Entries written = settings_of(before);
  for (const auto& entry : settings_of(profile)) {
    if (std::ranges::count(written, entry) == 0) editor.set(entry.first, entry.second);
  }
  for (const auto& [key, value] : profile.metadata) {
    const auto known = before.metadata.extract(key);
    if (!known || known.mapped() != value) editor.set_metadata(key, quoted(value));
  }
  // No command removes an entry, so one that is left over is of another profile, which is replaced.
  const Entries wanted = settings_of(profile);
  const bool keeps_its_keys = std::ranges::all_of(written, [&](const auto& entry) {
    return std::ranges::count(wanted, entry.first, &Entries::value_type::first) > 0;
  });
  return keeps_its_keys && before.metadata.empty() ? editor.text() : toml_of(profile);
}

}  // namespace assay::host
