#include "comparison.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <assay/tally.hpp>

namespace assay::own {
namespace {

/// In 8 bits or fewer, a bound with a whole rounding added would pass a neighbour of the right
/// code. So the answer must be what some value within the bound rounds to, or saturates to.
Expected nearest_allowed(assay_dtype dtype, double found, Expected expected) {
  const auto [lowest, largest] = range_of(dtype);
  const double from = expected.value - expected.bound;
  const double to = expected.value + expected.bound;
  const double least =
      std::fmin(rounded(dtype, from), rounded(dtype, std::clamp(from, lowest, largest)));
  const double most =
      std::fmax(rounded(dtype, to), rounded(dtype, std::clamp(to, lowest, largest)));
  return {std::fmin(std::fmax(found, least), most), 0};
}

}  // namespace

double usual_magnitude(std::span<const double> values) {
  std::vector<float> magnitudes;  // As logarithms, so that a float holds any of them.
  for (const double value : values) {
    if (std::isfinite(value) && value != 0)
      magnitudes.push_back(static_cast<float>(std::log2(std::abs(value))));
  }
  if (magnitudes.empty()) return 0;
  const auto middle = magnitudes.begin() + std::ssize(magnitudes) / 2;
  std::nth_element(magnitudes.begin(), middle, magnitudes.end());
  return std::exp2(double{*middle});
}

/// By default integers are exact. A real answer near zero may be what is left of larger terms.
Comparison::Comparison(const Evidence& evidence, size_t index, const TensorSpec& output,
                       const WideTensor& answer, double default_share)
    : evidence_(evidence),
      index_(index),
      tensor_(output),
      answer_(answer),
      tolerance_(output.tolerance.value_or(Tolerance{})) {
  if (evidence.rms_tolerance() > 0) tolerance_.rms = evidence.rms_tolerance();
  if (output.tolerance || !is_floating(tensor_.dtype)) return;
  tolerance_.relative = share_of_usual_ = default_share;
  take_usual(usual_magnitude(answer_.as<double>()));
}

void Comparison::allow_all_but_gross_errors(bool near_ties) {
  if (!is_floating(tensor_.dtype)) {
    if (!near_ties) return;
    tolerance_.relative = std::max(tolerance_.relative, 0.1);  // A count.
    integers_allowed_off_ = element_count(tensor_) / 10;       // An index.
    return;
  }
  tolerance_.relative = share_of_usual_ = std::max(tolerance_.relative, 0x1p-9);
  if (usual_ == 0) take_usual(usual_magnitude(answer_.as<double>()));
}

void Comparison::take_usual(double magnitude) { usual_ = std::max(usual_, magnitude); }

bool Comparison::allow_errors(std::span<const double> errors) {
  const std::vector<double> right = answer_.values();
  double largest = 0;
  for (size_t at = 0; at < right.size(); ++at) {
    if (errors[at] > bound_of(right[at])) largest = std::max(largest, errors[at]);
  }
  tolerance_.absolute += largest;
  return largest > 0;
}

Checked Comparison::check(Subject subject, uint64_t most) const {
  const uint64_t count = std::min(most, element_count(tensor_));
  return with_type(tensor_.dtype == ASSAY_I4 ? ASSAY_I8 : tensor_.dtype, [&]<class Stored>(Stored) {
    if constexpr (std::is_integral_v<Stored>) {
      return compare_integers<Stored>(subject, count);
    } else {
      return compare_reals(subject, count);
    }
  });
}

bool Comparison::would_pass(Subject subject) const {
  try {
    if (tolerance_.rms == 0) check(subject, 64);  // Which nearly always settles it.
    check(subject);
    return true;
  } catch (const Wrong&) {
    return false;
  }
}

double Comparison::distance_from(Subject subject) const {
  const std::vector<double> right = answer_.values();
  const std::vector<double> other = read_reals(subject, 0, right.size());
  double furthest = 0;
  for (size_t at = 0; at < right.size(); ++at)
    furthest = std::fmax(furthest, std::abs(right[at] - other[at]));
  return furthest;
}

double Comparison::bound_of(double value) const {
  if (!std::isfinite(value)) return 0;
  return tolerance_.absolute + share_of_usual_ * usual_ + tolerance_.relative * std::abs(value);
}

double Comparison::magnitude_at(uint64_t index) const {
  const std::span right = answer_.as<double>();
  if (!tensor_.is_complex || !std::isfinite(right[index ^ 1U])) return right[index];
  return std::hypot(right[index], right[index ^ 1U]);
}

void Comparison::read(Subject subject, uint64_t first, uint64_t count, void* zeroed) const {
  if (subject == Subject::output) evidence_.raw_output(index_, first, count, zeroed);
  if (subject == Subject::input) evidence_.raw_input(index_, first, count, zeroed);
  extend_signs(tensor_.dtype, zeroed, count);
}

std::vector<double> Comparison::read_reals(Subject subject, uint64_t first, uint64_t count) const {
  std::vector<std::byte> stored(count * dtype_bytes(tensor_.dtype));
  read(subject, first, count, stored.data());
  std::vector<double> values(count);
  decode(tensor_.dtype, stored.data(), values);
  return values;
}

Checked Comparison::compare_reals(Subject subject, uint64_t count) const {
  const std::span right = answer_.as<double>();
  const bool is_coarse = is_narrow(tensor_.dtype) && tolerance_.rms == 0;
  const auto task = [&](uint64_t chunk, Tally& tally) {
    uint64_t at = chunk * chunk_elements;
    for (const double found : read_reals(subject, at, std::min(chunk_elements, count - at))) {
      const Expected expected{right[at], bound_of(magnitude_at(at))};
      tally.compare(at, found,
                    is_coarse ? nearest_allowed(tensor_.dtype, found, expected) : expected);
      ++at;
    }
  };
  const Tally empty(tensor_, tolerance_.rms);
  return tally_in_parallel(evidence_, empty, ceil_div(count, chunk_elements), task).verdict();
}

/// Not through doubles, which would lose the low bits of a 64-bit integer.
template <class Stored>
Checked Comparison::compare_integers(Subject subject, uint64_t count) const {
  const std::span right = answer_.as<Stored>();
  std::vector<Stored> found(count);
  read(subject, 0, count, found.data());
  Checked checked{"every element"};
  uint64_t off = 0;
  uint64_t first = 0;
  for (uint64_t at = 0; at < count; ++at) {
    if (found[at] == right[at]) continue;
    const auto [low, high] = std::minmax(found[at], right[at]);
    const auto error =
        static_cast<double>(static_cast<uint64_t>(high) - static_cast<uint64_t>(low));
    const double bound = bound_of(static_cast<double>(right[at]));
    if (error <= bound) {
      checked.error_of_bound = std::max(checked.error_of_bound, error / bound);
    } else if (off++ == 0) {
      first = at;
    }
  }
  if (off <= integers_allowed_off_) return checked;
  const double bound = bound_of(static_cast<double>(right[first]));
  const std::string wanted = bound < 1
                                 ? fmt::format("exactly {}", right[first])
                                 : fmt::format("{} within {:.0f}", right[first], std::floor(bound));
  throw WrongElement(
      tensor_.name, first,
      fmt::format("{} is {}, expected {}; {} of {} {} off", element_name(tensor_, first),
                  found[first], wanted, off, count, off == 1 ? "is" : "are"),
      right[first]);
}

}  // namespace assay::own
