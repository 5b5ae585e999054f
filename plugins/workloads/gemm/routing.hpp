// How the rows of a grouped GEMM are shared among its groups.
#pragma once

#include <vector>

#include "params/grouped_gemm.hpp"

namespace assay::gemm {

/// The patterns that every grouped GEMM starts with, on reals. Later ones cut the rows at random.
enum Routing : uint64_t {
  as_asked,    ///< The sizes that the parameters give, in a random order. It is the one timed.
  with_gaps,   ///< The first group, the last and every third are empty.
  all_in_one,  ///< One group has every row.
  routing_count
};

/// From 0 to m: where each group's rows start, and where the last one's end.
std::vector<int32_t> group_offsets(const GroupedGemmParams& params, uint64_t pattern,
                                   uint64_t seed);

}  // namespace assay::gemm
