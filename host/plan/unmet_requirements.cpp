#include "host/plan/unmet_requirements.hpp"

#include "common/text.hpp"
#include "host/plan/targets.hpp"

namespace assay::host {
namespace {

bool meets(const Condition& condition, const Value& value) {
  if (!condition.globs.empty()) {
    // A driver's text may hold more than its version.
    Words texts = condition.key == "driver" ? split(lower(spell(value)), ' ') : Words{};
    texts.push_back(lower(spell(value)));
    return std::ranges::any_of(condition.globs, [&](const std::string& glob) {
      return std::ranges::any_of(texts, [&](const std::string& text) {
        return matches_glob(lower(glob), text) ||
               (condition.key == "driver" && text.starts_with(glob + "."));
      });
    });
  }
  Limit found = version_in(spell(value));
  if (found.empty() || found < condition.min) return false;
  found.resize(condition.max.size());  // So that a max of 550 allows 550.54.
  return found <= condition.max;
}

std::string shown(const Condition& condition, const Value& value) {
  if (value.is_text()) return in_quotes(value.text());
  return condition.key == "memory" ? spell(value) + " bytes (" + bytes_text(value.count()) + ")"
                                   : spell(value);
}

std::string wanted_by(const Condition& condition) {
  Words parts;
  for (const std::string& glob : condition.globs) parts.push_back(in_quotes(glob));
  if (!parts.empty()) return join(parts, " or ");
  if (condition.min == condition.max) return limit_text(condition.min);
  if (!condition.min.empty()) parts.push_back("at least " + limit_text(condition.min));
  if (!condition.max.empty()) parts.push_back("at most " + limit_text(condition.max));
  return join(parts, " and ");
}

/// Each piece of hardware once, through the first backend that reaches it.
std::vector<Target> distinct_devices(const std::vector<Target>& targets) {
  std::vector<Target> devices;
  for (const Target& target : targets) {
    const auto is_same_hardware = [&](const Target& other) {
      return other.backend != target.backend && is_one_device(*other.facts, *target.facts);
    };
    if (target.facts != nullptr && std::ranges::none_of(devices, is_same_hardware))
      devices.push_back(target);
  }
  return devices;
}

void check_count(const Requirement& requirement, const std::vector<Target>& targets, uint64_t count,
                 std::vector<Unmet>& unmet) {
  const auto written = std::ranges::find(requirement.conditions, "count", &Condition::key);
  const Condition condition =
      written != requirement.conditions.end() ? *written : Condition{.key = "count", .min = {1}};
  if (meets(condition, count)) return;
  std::string reason = "it has " + counted(count, requirement.backend.text + " device") +
                       ", and the suite requires " + wanted_by(condition);
  for (const Target& target : targets) {
    if (count == 0 && target.absence) reason += "; " + target.absence->message;
  }
  unmet.push_back({std::nullopt, "count", count, reason});
}

void check_fact(const Condition& condition, const Target& target, std::vector<Unmet>& unmet) {
  const std::string& key = condition.key;
  const Value& value = (*target.facts)[key == "memory" ? "memory_bytes" : key];
  if (!value.is_null() && meets(condition, value)) return;
  const std::string device = device_name(target.backend, target.device);
  const std::string found = value.is_null()
                                ? device + " does not state its " + key
                                : "the " + key + " of " + device + " is " + shown(condition, value);
  unmet.push_back({device, key, value, found + ", and the suite requires " + wanted_by(condition)});
}

}  // namespace

std::vector<Unmet> find_unmet(const std::vector<Requirement>& requirements,
                              const Inventory& inventory, Diagnostics& diagnostics) {
  std::vector<Unmet> unmet;
  for (const Requirement& requirement : requirements) {
    Settings everything;
    everything.backends = {requirement.backend};
    const std::vector<Target> targets = choose_targets(everything, inventory, diagnostics);
    if (!inventory.devices_of) continue;
    const std::vector<Target> devices = distinct_devices(targets);
    check_count(requirement, targets, devices.size(), unmet);
    for (const Target& device : devices) {
      for (const Condition& condition : requirement.conditions) {
        if (condition.key != "count") check_fact(condition, device, unmet);
      }
    }
  }
  return unmet;
}

}  // namespace assay::host
