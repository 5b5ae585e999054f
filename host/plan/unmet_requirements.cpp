#include "host/plan/unmet_requirements.hpp"

#include <cmath>
#include <functional>

#include "common/text.hpp"
#include "host/plan/targets.hpp"

namespace assay::host {
namespace {

constexpr const char* impossible_limits = "its min is above its max, so nothing could meet it";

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

std::string shown(const std::string& key, const Value& value) {
  if (value.is_text()) return in_quotes(value.text());
  return key == "memory" ? spell(value) + " bytes (" + bytes_text(value.count()) + ")"
                         : spell(value);
}

/// An empty limit is none.
std::string limits_text(const std::string& min, const std::string& max) {
  if (min == max) return min;
  Words parts;
  if (!min.empty()) parts.push_back("at least " + min);
  if (!max.empty()) parts.push_back("at most " + max);
  return join(parts, " and ");
}

std::string wanted_by(const Condition& condition) {
  Words parts;
  for (const std::string& glob : condition.globs) parts.push_back(in_quotes(glob));
  if (!parts.empty()) return join(parts, " or ");
  return limits_text(limit_text(condition.min), limit_text(condition.max));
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

/// What each device's value of one fact is held to.
struct FactTest {
  std::string key;
  std::string wanted;
  std::function<bool(const Value&)> is_met;
};

FactTest test_of(const Condition& condition) {
  return {condition.key, wanted_by(condition),
          [condition](const Value& value) { return meets(condition, value); }};
}

/// Throws Invalid.
FactTest test_of_number(const FactCondition& written, Counting counting) {
  if (written.values.size() > 1) throw Invalid("it is a number, so give one, or a min and a max");
  const auto least = written.values.empty() ? written.min : written.values.front();
  const double min = least ? parse_real(least->text, counting) : -HUGE_VAL;
  const double max = written.max ? parse_real(written.max->text, counting) : HUGE_VAL;
  if (min > max) throw Invalid(impossible_limits);
  const auto text = [](bool is_given, double limit) { return is_given ? number_text(limit) : ""; };
  return {written.fact.text,
          limits_text(text(least.has_value(), min), text(written.max.has_value(), max)),
          [=](const Value& value) {
            return value.is_number() && value.real() >= min && value.real() <= max;
          }};
}

/// Throws Invalid.
FactTest test_of(const FactCondition& written, const FieldSpec& fact) {
  if (fact.type == ASSAY_FIELD_INTEGER || fact.type == ASSAY_FIELD_REAL)
    return test_of_number(written, fact.unit == "bytes" ? Counting::bytes : Counting::things);
  if (fact.type == ASSAY_FIELD_BOOL) {
    if (written.values.size() != 1) throw Invalid("give true or false");
    const Value wanted = parse_flag(written.values.front().text);
    return {fact.name, spell(wanted), [wanted](const Value& value) { return value == wanted; }};
  }
  Condition condition{fact.name, texts_of(written.values)};
  if (written.min) condition.min = parse_version(written.min->text);
  if (written.max) condition.max = parse_version(written.max->text);
  if (written.max && condition.min.size() <= condition.max.size() && condition.min > condition.max)
    throw Invalid(impossible_limits);
  return test_of(condition);
}

FieldSpec standard_fact(const std::string& name) {
  if (contains({"vendor", "kind", "uuid", "pci"}, name)) return {ASSAY_FIELD_TEXT, name};
  if (name == "parallel_copies") return {ASSAY_FIELD_BOOL, name};
  return {.type = ASSAY_FIELD_REAL, .name = name, .unit = name.ends_with("_bytes") ? "bytes" : ""};
}

/// The facts of the backend that is named, or of all for a name such as `gpu`. Nothing if it is not
/// installed, as they cannot be known then.
std::optional<FieldSpecs> facts_on_offer(const std::string& written,
                                         const std::vector<Target>& targets,
                                         const Registry& registry) {
  const bool is_one = !targets.empty() && !is_any_backend(written);
  if (is_one && targets.front().offer == nullptr) return std::nullopt;
  FieldSpecs facts;
  for (const std::string& name : standard_facts()) facts.push_back(standard_fact(name));
  for (const BackendOffer& backend : registry.backends) {
    if (!is_one || &backend == targets.front().offer)
      facts.insert(facts.end(), backend.facts.begin(), backend.facts.end());
  }
  return facts;
}

std::vector<FactTest> tests_of(const Requirement& requirement, const FieldSpecs& facts,
                               Diagnostics& diagnostics) {
  std::vector<FactTest> tests;
  for (const Condition& condition : requirement.conditions) {
    if (condition.key != "count") tests.push_back(test_of(condition));
  }
  for (const FactCondition& written : requirement.facts) {
    const auto& [name, at] = written.fact;
    if (const FieldSpec* fact = find_named(facts, name)) {
      try {
        tests.push_back(test_of(written, *fact));
      } catch (const Invalid& fault) {
        diagnostics.error(at, name + ": " + fault.what());
      }
    } else {
      Words keys = condition_keys();
      for (const FieldSpec& each : facts) add_once(keys, each.name);
      diagnostics.error(at, unknown_name("key", name, keys));
    }
  }
  return tests;
}

void check_fact(const FactTest& test, const Target& target, std::vector<Unmet>& unmet) {
  const std::string& key = test.key;
  const Value& value = (*target.facts)[key == "memory" ? "memory_bytes" : key];
  if (!value.is_null() && test.is_met(value)) return;
  const std::string device = device_name(target.backend, target.device);
  const std::string found = value.is_null()
                                ? device + " does not state its " + key
                                : "the " + key + " of " + device + " is " + shown(key, value);
  unmet.push_back({device, key, value, found + ", and the suite requires " + test.wanted});
}

}  // namespace

std::vector<Unmet> find_unmet(const std::vector<Requirement>& requirements,
                              const Inventory& inventory, Diagnostics& diagnostics) {
  std::vector<Unmet> unmet;
  for (const Requirement& requirement : requirements) {
    Settings everything;
    everything.backends = {requirement.backend};
    const std::vector<Target> targets = choose_targets(everything, inventory, diagnostics);
    const auto facts = facts_on_offer(requirement.backend.text, targets, inventory.registry);
    const auto tests = facts ? tests_of(requirement, *facts, diagnostics) : std::vector<FactTest>{};
    if (!inventory.devices_of) continue;
    std::vector<Target> devices = each_device_once(targets);
    std::erase_if(devices, [](const Target& each) { return each.facts == nullptr; });
    check_count(requirement, targets, devices.size(), unmet);
    for (const Target& device : devices) {
      for (const FactTest& test : tests) check_fact(test, device, unmet);
    }
  }
  return unmet;
}

}  // namespace assay::host
