// A suite's `require`: what a machine's inventory must be.
#pragma once

#include "host/suite/node_reader.hpp"

namespace assay::host {

/// A number, or a version's numbers. None for no limit.
using Limit = std::vector<uint64_t>;

/// A value meets it if it matches one of the `globs`; or with none, if it is within the limits.
struct Condition {
  std::string key;
  Words globs{};
  Limit min{};
  Limit max{};
};

/// On any other fact of a device. It stays as it was written, as only a backend knows the fact's
/// type.
struct FactCondition {
  LocatedText fact;
  std::vector<LocatedText> values{};
  std::optional<LocatedText> min{};
  std::optional<LocatedText> max{};
};

struct Requirement {
  LocatedText backend;
  std::vector<Condition> conditions;
  std::vector<FactCondition> facts{};
};

/// The keys that make a Condition.
const Words& condition_keys();

std::vector<Requirement> read_requirements(const Reader& reader, const Node::Member* member);
Value requirements_to_value(const std::vector<Requirement>& requirements);

/// The first version in a text, such as 580, 65 and 6 in "driver 580.65.06 (13.0)".
Limit version_in(std::string_view text);
/// Of a text that is a version and no more. Throws Invalid.
Limit parse_version(std::string_view text);
std::string limit_text(const Limit& limit);

}  // namespace assay::host
