#include "conditioning.hpp"

#include <algorithm>
#include <cmath>

#include <assay/floating.hpp>

namespace assay::own {
namespace {

/// Whether the reference takes this input's words apart, as it does packed 4-bit weights. They are
/// as sensitive to their low bits as a sine's argument is, but no correct kernel rounds them. In
/// such a word the lowest bit weighs about as much as the other bytes' lowest bits, and the effects
/// of flipping them add up. In a number it weighs far less, or else the effects do not add up.
bool holds_bit_fields(size_t tensor, const std::vector<double>& answer,
                      const ChangedAnswer& changed_answer) {
  const auto flipping = [&](uint64_t mask) {
    return changed_answer([&](size_t index, WideTensor& input) {
      if (index == tensor) input.flip_bits(mask);
    });
  };
  const std::vector<double> low = flipping(1);
  const std::vector<double> high = flipping(0x0101010101010100);
  const std::vector<double> both = flipping(0x0101010101010101);
  if (low.empty() || high.empty() || both.empty()) return false;
  double of_low = 0;  // Norms of the effects.
  double of_high = 0;
  double of_neither = 0;
  for (size_t at = 0; at < answer.size(); ++at) {
    const double rest = both[at] - low[at] - high[at] + answer[at];
    if (!std::isfinite(rest)) continue;
    of_low = std::hypot(of_low, low[at] - answer[at]);
    of_high = std::hypot(of_high, high[at] - answer[at]);
    of_neither = std::hypot(of_neither, rest);
  }
  // After an activation they add up only roughly. In a few elements that could be chance.
  const double most_rest = answer.size() >= 32 ? 1.0 / 3 : 0x1p-10;
  return of_neither < most_rest * of_low && of_high < 64 * of_low && of_low < 64 * of_high;
}

}  // namespace

std::vector<double> errors_from_rounding(const ProblemSpec& spec, const Pattern& pattern,
                                         assay_dtype arithmetic, const std::vector<double>& answer,
                                         const ChangedAnswer& changed_answer) {
  std::vector<size_t> rounded_inputs = pattern.tensors;
  std::erase_if(rounded_inputs, [&](size_t index) {
    const assay_dtype dtype = spec.tensors[index].dtype;
    return !is_floating(dtype) &&
           (pattern.kind != Pattern::Kind::full_range || dtype_bytes(dtype) == 1 ||
            holds_bit_fields(index, answer, changed_answer));
  });
  // The inputs move by 16 roundings, all by one factor, which keeps their order and their ties. An
  // answer may land near its old value by chance, so a small output gets other factors too.
  constexpr uint64_t least_samples = 9;
  constexpr double margin = 4;
  std::vector<double> errors(answer.size());
  for (uint64_t run = 0; !rounded_inputs.empty() && run * answer.size() < least_samples; ++run) {
    const double share = static_cast<double>(16 - run) * precision_of(arithmetic).roundoff;
    const std::vector<double> moved = changed_answer([&](size_t index, WideTensor& input) {
      if (std::ranges::count(rounded_inputs, index) != 0) input.shrink(share);
    });
    for (size_t at = 0; at < moved.size(); ++at) {
      const double error = margin * std::abs(moved[at] - answer[at]);
      if (std::isfinite(error)) errors[at] = std::max(errors[at], error);
    }
  }
  return errors;
}

}  // namespace assay::own
