#include "host/suite/requirements.hpp"

#include <algorithm>
#include <charconv>

namespace assay::host {
namespace {

Limit parse_limit_of(const std::string& key, std::string_view text) {
  if (key == "driver") return parse_version(text);
  const uint64_t number =
      CountParser{.counting = key == "memory" ? Counting::bytes : Counting::things}(text);
  if (key == "memory" && number > 0 && number < 1'000'000)
    throw Invalid("that is " + std::to_string(number) + " bytes; give a unit, as in 80GB");
  return {number};
}

Condition read_condition(const Reader& reader, const Node::Member& member) {
  Condition condition{member.key.text};
  const std::string& key = condition.key;
  const auto limit = [&](const Node::Member* written) {
    return reader.value(written, [&](std::string_view text) { return parse_limit_of(key, text); })
        .value_or(Limit{});
  };
  if (key != "name" && member.value->is(Node::Kind::map)) {
    const Node& limits = reader.map(&member, {"min", "max"});
    if (limits.members.empty()) reader.refuse(member, "give a min, a max, or both");
    condition.min = limit(limits.find("min"));
    condition.max = limit(limits.find("max"));
    if (key == "count" && condition.min.empty() && condition.max > Limit{0}) condition.min = {1};
    if (!condition.max.empty() && condition.min.size() <= condition.max.size() &&
        condition.min > condition.max)
      reader.refuse(member, "its min is above its max, so nothing could meet it");
  } else if (key == "name" || key == "driver") {
    condition.globs = reader.texts(&member);
  } else {
    condition.min = limit(&member);
    if (key == "count") condition.max = condition.min;
  }
  return condition;
}

FactCondition read_fact_condition(const Reader& reader, const Node::Member& member) {
  if (!member.value->is(Node::Kind::map)) return {member.key, reader.scalars(&member)};
  const Node& limits = reader.map(&member, {"min", "max"});
  if (limits.members.empty()) reader.refuse(member, "give a min, a max, or both");
  return {member.key, {}, reader.scalar(limits.find("min")), reader.scalar(limits.find("max"))};
}

}  // namespace

const Words& condition_keys() {
  static const Words keys{"count", "name", "memory", "driver", "pcie_gen", "pcie_width"};
  return keys;
}

std::vector<Requirement> read_requirements(const Reader& reader, const Node::Member* member) {
  std::vector<Requirement> requirements;
  for (const Node::Member& backend : reader.map(member).members) {
    Requirement& requirement = requirements.emplace_back(Requirement{backend.key, {}});
    for (const Node::Member& each : reader.map(&backend).members) {
      if (contains(condition_keys(), each.key.text)) {
        requirement.conditions.push_back(read_condition(reader, each));
      } else {
        requirement.facts.push_back(read_fact_condition(reader, each));
      }
    }
  }
  return requirements;
}

Value requirements_to_value(const std::vector<Requirement>& requirements) {
  Value backends;
  for (const Requirement& requirement : requirements) {
    Value keys = backends[requirement.backend.text].otherwise(Value::Map{});
    for (const Condition& condition : requirement.conditions) {
      Value wanted = condition.globs.empty() ? Value() : to_value(condition.globs);
      if (!condition.min.empty()) wanted.set("min", limit_text(condition.min));
      if (!condition.max.empty()) wanted.set("max", limit_text(condition.max));
      keys.set(condition.key, wanted);
    }
    for (const FactCondition& condition : requirement.facts) {
      Value wanted = condition.values.empty() ? Value() : to_value(texts_of(condition.values));
      if (condition.min) wanted.set("min", condition.min->text);
      if (condition.max) wanted.set("max", condition.max->text);
      keys.set(condition.fact.text, wanted);
    }
    backends.set(requirement.backend.text, keys);
  }
  return backends;
}

Limit version_in(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
  Limit version;
  for (const std::string& part :
       split(text.substr(0, text.find_first_not_of("0123456789.")), '.')) {
    uint64_t number = 0;
    if (std::from_chars(part.data(), part.data() + part.size(), number).ec != std::errc{}) break;
    version.push_back(number);
  }
  return version;
}

Limit parse_version(std::string_view text) {
  if (text.find_first_not_of("0123456789.") != std::string_view::npos || version_in(text).empty())
    throw Invalid("expected a version such as 550.54, not " + in_quotes(text));
  return version_in(text);
}

std::string limit_text(const Limit& limit) {
  Words parts;
  for (const uint64_t part : limit) parts.push_back(std::to_string(part));
  return join(parts, ".");
}

}  // namespace assay::host
