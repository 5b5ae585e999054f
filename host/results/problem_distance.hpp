// How unlike two problems are, by their parameters.
#pragma once

#include <compare>
#include <cstddef>
#include <string_view>

#include <assay/value.hpp>

namespace assay::host {

struct ProblemDistance {
  size_t kinds = 0;  ///< How many differ among the workload and the non-numeric parameters.
  double sizes = 0;  ///< The doublings between their numbers, added up.

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the comparison's 0 for a pointer.
  auto operator<=>(const ProblemDistance& other) const = default;
};

/// Each problem is an id, such as gemm[k=64,m=32,n=32], and its parameters. A parameter that
/// neither id shows is at its default, which may follow from the sizes, and does not count. A
/// number that only one side has counts as one doubling.
ProblemDistance distance_between(std::string_view problem, const Value& params,
                                 std::string_view other, const Value& other_params);

/// Those that the id shows. A tuning record of release 0.1.0 has no others.
Value params_in_id(std::string_view problem);

}  // namespace assay::host
