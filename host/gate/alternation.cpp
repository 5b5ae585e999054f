#include "host/gate/alternation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/analysis/judging.hpp"

namespace assay::host {
namespace {

/// Each interim test adds to the risk of a false verdict, so they are few: after 12, 20, 40, 80...
/// pairs.
uint64_t pairs_at(unsigned look) { return look == 0 ? 12 : uint64_t{10} << look; }

/// A fifth for each of the first four, and then half as much each time: all together, the whole.
double share_of(unsigned look) {
  return std::ldexp(0.2, -static_cast<int>(std::max(look, 3U) - 3));
}

}  // namespace

std::vector<Judgement> alternate(size_t cases, double threshold, const MeasurePair& measure,
                                 const std::function<bool()>& has_time) {
  std::vector<std::vector<double>> ratios(cases);
  std::vector<Judgement> judgements(cases);
  std::vector<size_t> open(cases);
  std::iota(open.begin(), open.end(), 0);
  bool goes_on = true;
  uint64_t pairs = 0;
  for (unsigned look = 0; goes_on && !open.empty(); ++look) {
    for (; goes_on && !open.empty() && pairs < pairs_at(look); ++pairs) {
      std::erase_if(open, [&](size_t index) {
        goes_on = goes_on && (pairs == 0 || has_time());
        if (!goes_on) return false;
        const auto ratio = measure(index);
        if (ratio) ratios[index].push_back(*ratio);
        return !ratio;
      });
    }
    const double risk = total_risk * share_of(look) / static_cast<double>(cases);
    std::erase_if(open, [&](size_t index) {
      judgements[index] = judge_paired(ratios[index], threshold, risk);
      return judgements[index].change != Change::unsure;
    });
    goes_on = goes_on && has_time();
  }
  return judgements;
}

}  // namespace assay::host
