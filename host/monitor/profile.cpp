#include "host/monitor/profile.hpp"

#include <algorithm>

#include <utf8proc.h>

#include <assay/text.hpp>

#include "common/unicode.hpp"
#include "host/suite/node_reader.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/platform.hpp"

namespace assay::host {
namespace {

constexpr std::string_view metadata_prefix = "metadata.";

std::string choice_among(const Words& choices, const std::string& what, const std::string& text) {
  for (const std::string& choice : choices) {
    if (lower(choice) == lower(trim(text))) return choice;
  }
  throw Invalid(unknown_name(what, text, choices));
}

/// TOML holds nothing else.
const std::string& as_utf8(const std::string& text) {
  if (find_invalid_utf8(text) != std::string::npos) throw Invalid("it is not UTF-8");
  return text;
}

double read_intensity(const std::string& text, const Position& at, Diagnostics& diagnostics) {
  const double written = parse_fraction(text);
  const double intensity = written > 0 ? std::min(written, 1.0) : 0.0;
  if (intensity != written) {
    diagnostics.warning(at, "load_intensity is a share from 0 to 1, so " + text + " is taken as " +
                                number_text(intensity));
  }
  return intensity;
}

double parse_temperature(const std::string& text) {
  const double celsius = parse_real(text);
  if (celsius <= 0) throw Invalid("it is in degrees Celsius, and must be above 0");
  return celsius;
}

std::vector<uint64_t> parse_devices(const std::string& text) {
  std::vector<uint64_t> devices;
  for (const std::string& word : split(text + ",", ',')) {
    if (lower(trim(word)) == "all") return {};
    devices.push_back(CountParser{0, UINT32_MAX}(std::string(trim(word))));
  }
  return devices;
}

}  // namespace

uint64_t cpus_available() { return std::max<uint64_t>(allowed_cpus().count(), 1); }

ProfileChoices::ProfileChoices(const Discovery& discovery)
    : backends(names_of_each(discovery.registry().backends)),
      workloads(discovery.catalogue().load.workloads) {
  for (const Catalogue::Known& known : discovery.catalogue().backends) {
    add_once(backends, known.name);
    for (const std::string& alias : known.aliases) add_once(backends, alias);
  }
  backends.insert(backends.end(), {"gpu", "all"});
  for (const WorkloadOffer& workload : discovery.registry().workloads) {
    if (workload.has_shape) add_once(workloads, workload.name);
  }
  workloads.emplace_back("all");
}

Profile ProfileChoices::defaults() const {
  Profile profile;
  profile.workload = workloads.front();
  return profile;
}

void check_profile_name(std::string_view name) {
  constexpr size_t longest = 64;
  size_t count = 0;
  bool is_valid = !name.empty();
  for (std::string_view rest = name; is_valid && !rest.empty(); ++count) {
    const Character character = first_character(rest);
    const std::string_view kind =
        utf8proc_category_string(static_cast<utf8proc_int32_t>(character.code));
    // Many scripts write their vowels as marks.
    const bool may_follow = kind[0] == 'M' || kind == "Nd" || character.code == '-';
    is_valid = character.bytes > 0 && (kind[0] == 'L' || kind == "Nl" || character.code == '_' ||
                                       (count > 0 && may_follow));
    rest.remove_prefix(character.bytes);
  }
  if (is_valid && count <= longest) return;
  throw Invalid(
      "a name has 1 to 64 letters, digits, _ or -, and starts with neither - nor a digit; " +
      in_quotes(name) + " breaks that");
}

void set_key(Profile& profile, const std::string& key, const std::string& text, const Position& at,
             const ProfileChoices& choices, Diagnostics& diagnostics) {
  const std::map<std::string, std::function<void()>> setters{
      {"name",
       [&] {
         check_profile_name(text);
         profile.name = text;
       }},
      {"description", [&] { profile.description = as_utf8(text); }},
      {"version", [&] { profile.version = as_utf8(text); }},
      {"refresh_ms",
       [&] {
         profile.refresh_ms = CountParser{1, 3'600'000}(text);
       }},
      {"device_index",
       [&] {
         profile.device_index = CountParser{0, UINT32_MAX}(text);
       }},
      {"backend", [&] { profile.backend = choice_among(choices.backends, "backend", text); }},
      {"load_intensity", [&] { profile.load_intensity = read_intensity(text, at, diagnostics); }},
      {"workload", [&] { profile.workload = choice_among(choices.workloads, "workload", text); }},
      {"problem_size", [&] { profile.problem_size = CountParser{1}(text); }},
      {"threads",
       [&] {
         profile.threads = CountParser{1, 4096}(text);
       }},
      {"deterministic", [&] { profile.deterministic = parse_flag(text); }},
      {"duration", [&] { profile.duration = parse_time_limit(text); }},
      {"max_temperature_c", [&] { profile.max_temperature_c = parse_temperature(text); }},
      {"devices", [&] { profile.devices = parse_devices(text); }},
      {"metadata", [] { throw Invalid("it is a table of strings; set one as metadata.KEY"); }}};
  try {
    if (key.starts_with(metadata_prefix)) {
      profile.metadata[as_utf8(key).substr(metadata_prefix.size())] = as_utf8(text);
    } else if (const auto setter = setters.find(key); setter != setters.end()) {
      setter->second();
    } else {
      Words known;
      for (const auto& each : setters) known.push_back(each.first);
      diagnostics.error(at, unknown_name("key", key, known));
    }
  } catch (const Invalid& fault) {
    diagnostics.error(at, key + ": " + fault.what());
  }
}

void set_keys(Profile& profile, const Words& assignments, const ProfileChoices& choices,
              Diagnostics& diagnostics) {
  for (const std::string& text : assignments) {
    const Position at = Position::of("--set " + text);
    const size_t equals = text.find('=');
    if (equals == std::string::npos) throw InputError(at, "expected KEY=VALUE");
    set_key(profile, text.substr(0, equals), text.substr(equals + 1), at, choices, diagnostics);
  }
}

}  // namespace assay::host
