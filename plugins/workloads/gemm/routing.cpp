#include "routing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <assay/random.hpp>

namespace assay::gemm {
namespace {

/// Shares out `rows` in proportion to the weights, of which one at least is above zero.
std::vector<uint64_t> shares_of(uint64_t rows, std::vector<double> weights) {
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
  std::vector<uint64_t> sizes;
  uint64_t given = 0;
  for (const double so_far : weights) {
    const auto end =
        static_cast<uint64_t>(std::round(static_cast<double>(rows) * (so_far / weights.back())));
    sizes.push_back(end - given);
    given = end;
  }
  return sizes;
}

/// Every seed gives the same sizes, so that the work is the same.
std::vector<uint64_t> asked_sizes(const GroupedGemmParams& params, const Random& random) {
  std::vector<double> weights;
  for (uint64_t rank = 1; rank <= params.active; ++rank)
    weights.push_back(std::pow(static_cast<double>(rank), -params.skew));
  std::vector<uint64_t> sizes = shares_of(params.m - params.active, std::move(weights));
  for (uint64_t& size : sizes) ++size;
  sizes.resize(params.groups);
  for (uint64_t at = 1; at < sizes.size(); ++at)
    std::swap(sizes[at], sizes[random.choose(at, at + 1)]);
  return sizes;
}

std::vector<uint64_t> checked_sizes(const GroupedGemmParams& params, uint64_t pattern,
                                    const Random& random) {
  const uint64_t groups = params.groups;
  std::vector<double> weights(groups);
  for (uint64_t group = 0; group < groups && pattern != all_in_one; ++group) {
    const bool is_gap = pattern == with_gaps && (group % 3 == 0 || group + 1 == groups);
    weights[group] = is_gap ? 0 : 1.0 + random[group];
  }
  if (std::ranges::max(weights) == 0)
    weights[pattern == with_gaps ? groups / 2 : random.choose(0, groups)] = 1;
  return shares_of(params.m, std::move(weights));
}

}  // namespace

std::vector<int32_t> group_offsets(const GroupedGemmParams& params, uint64_t pattern,
                                   uint64_t seed) {
  const Random random(seed, ~pattern);
  std::vector<int32_t> offsets{0};
  for (const uint64_t size :
       pattern == as_asked ? asked_sizes(params, random) : checked_sizes(params, pattern, random))
    offsets.push_back(offsets.back() + static_cast<int32_t>(size));
  return offsets;
}

}  // namespace assay::gemm
