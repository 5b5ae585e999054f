// Which case of one run stands for which case of another.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/results/case.hpp"

namespace assay::host {

/// Two cases match if their `exact` is the same, or if each is the only one on its side with its
/// `loose`.
struct MatchKeys {
  std::string exact;
  std::string loose;
};

/// By id; and whatever its knobs, for a solution with one case for its problem and device.
inline MatchKeys keys_of_case(const Case& about) { return {about.id, about.id_with("")}; }

struct Match {
  std::optional<size_t> before;
  std::optional<size_t> after;
};

/// Every case is in one match: in the order of the new side, and then those that it lacks.
std::vector<Match> match(const std::vector<MatchKeys>& before, const std::vector<MatchKeys>& after);

}  // namespace assay::host
