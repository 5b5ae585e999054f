// How unlike two problems are, by their ids, such as gemm[dtype=f16,k=64,m=32,n=32].
#pragma once

#include <compare>
#include <cstddef>
#include <string_view>

#include <assay/value.hpp>

namespace assay::host {

struct ProblemDistance {
  size_t kinds = 0;  ///< How many differ among the workload and the parameters that are no numbers.
  double sizes = 0;  ///< The doublings between their numbers, added up.

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the comparison's 0 for a pointer.
  auto operator<=>(const ProblemDistance& other) const = default;
};

/// An id leaves out a number that has its default, so it is taken from that problem's parameters.
/// If they lack it too, it counts as one doubling.
ProblemDistance distance_between(std::string_view problem, std::string_view other,
                                 const Value& params = {}, const Value& other_params = {});

}  // namespace assay::host
