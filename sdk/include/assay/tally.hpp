// Comparing an output with what was expected, and saying what is off.
#pragma once

#include <algorithm>
#include <cmath>
#include <mutex>
#include <string>

#include <assay/floating.hpp>
#include <assay/text.hpp>
#include <assay/workload.hpp>

namespace assay {

/// A right answer, before it is rounded to the output's type.
struct Expected {
  double value = 0;
  /// How far honest arithmetic may stray. With 0, only the nearest value of the type will do.
  double bound = 0;
};

/// The comparisons of one output. NaN fails every one.
class Tally {
 public:
  /// `output` must outlive it. With an `rms_tolerance`, elements may be off if their errors' norm
  /// is within that share of the expected values' norm, and no error is far above the usual one.
  explicit Tally(const Tensor& output, double rms_tolerance = 0)
      : output_(&output), precision_(precision_of(output.dtype)), rms_tolerance_(rms_tolerance) {}

  /// The bound with the output's own rounding.
  double allowance(Expected expected) const {
    return expected.bound + precision_.underflow +
           precision_.roundoff * (std::abs(expected.value) + expected.bound);
  }

  bool accepts(double found, Expected expected) const {
    if (found == expected.value) return true;
    if (expected.bound == 0) return found == rounded(output_->dtype, expected.value);
    if (std::isinf(found)) {
      return std::copysign(1.0, found) * expected.value + expected.bound > precision_.largest;
    }
    return std::abs(found - expected.value) <= allowance(expected);
  }

  void compare(uint64_t index, double found, Expected expected) {
    ++compared_;
    if (rms_tolerance_ > 0) add_to_norms(index, found, expected);
    const double usual = expected.bound == 0 ? 0 : worst_ * allowance(expected);
    if (!(std::abs(found - expected.value) <= usual)) judge(index, found, expected);
  }

  /// Counts elements that the caller found equal by a quicker way.
  void add_equal(uint64_t count) { compared_ += count; }

  void merge(const Tally& other) {
    if (other.off_ > 0 && (off_ == 0 || other.first_.index < first_.index)) first_ = other.first_;
    compared_ += other.compared_;
    off_ += other.off_;
    worst_ = std::max(worst_, other.worst_);
    error_squares_ += other.error_squares_;
    expected_squares_ += other.expected_squares_;
    if (other.outlier_.error() > outlier_.error()) outlier_ = other.outlier_;
  }

  uint64_t compared() const { return compared_; }
  uint64_t off() const { return off_; }

  /// Throws WrongElement for the lowest index that is off, whatever the order of the comparisons.
  ASSAY_OUT_OF_LINE Checked verdict() const {
    const bool all = compared_ == element_count(*output_);
    Checked checked{all ? "every element" : "a sample", worst_};
    if (rms_tolerance_ > 0) return verdict_by_norms(checked);
    if (off_ == 0) return checked;
    const Expected& expected = first_.expected;
    const double right =
        expected.bound == 0 ? rounded(output_->dtype, expected.value) : expected.value;
    const std::string wanted = expected.bound == 0
                                   ? "exactly " + text(right)
                                   : text(right) + " within " + brief_text(allowance(expected));
    throw WrongElement(output_->name, first_.index,
                       element_name(*output_, first_.index) + " is " + text(first_.found) +
                           ", expected " + wanted + "; " + std::to_string(off_) + " of " +
                           (all ? "" : "a sample of ") + std::to_string(compared_) +
                           (off_ == 1 ? " is off" : " are off"),
                       right);
  }

 private:
  struct Mismatch {
    uint64_t index = 0;
    double found = 0;
    Expected expected;

    double error() const {
      const double distance = std::abs(found - expected.value);
      return std::isnan(distance) ? HUGE_VAL : distance;
    }
  };

  /// One element's error may be this many times the rms tolerance, as a share of its own value or
  /// of the output's rms. In a large output the norm alone would hide a few elements of garbage.
  static constexpr double outlier_factor = 32;

  [[gnu::noinline]] void add_to_norms(uint64_t index, double found, Expected expected) {
    const bool is_accepted = accepts(found, expected);
    if (is_accepted && std::isinf(found)) return;
    const Mismatch element{index, found, expected};
    const double error = element.error();
    const double magnitude = std::isfinite(expected.value) ? std::abs(expected.value) : 0;
    error_squares_ += static_cast<long double>(error) * error;
    expected_squares_ += static_cast<long double>(magnitude) * magnitude;
    const bool is_far = error > outlier_factor * rms_tolerance_ * magnitude;
    if (!is_accepted && is_far && error > outlier_.error()) outlier_ = element;
  }

  ASSAY_OUT_OF_LINE Checked verdict_by_norms(Checked checked) const {
    const auto error = static_cast<double>(std::sqrt(error_squares_ / expected_squares_));
    checked.rms_error = std::isfinite(error) ? error : 0;
    if (off_ == 0) return checked;
    const auto refuse = [&](const Mismatch& element, const std::string& reason) {
      throw WrongElement(output_->name, element.index,
                         element_name(*output_, element.index) + " is " + text(element.found) +
                             ", expected " + text(element.expected.value) + "; " + reason +
                             " the rms tolerance of " + digits_text(100 * rms_tolerance_, 3) + "%",
                         element.expected.value);
    };
    if (!(error <= rms_tolerance_)) {
      refuse(outlier_.error() > 0 ? outlier_ : first_,
             "the rms error is " + digits_text(100 * error, 3) + "%, above");
    }
    const auto rms = static_cast<double>(std::sqrt(expected_squares_ / compared_));
    if (outlier_.error() > outlier_factor * rms_tolerance_ * rms)
      refuse(outlier_, "that one error is over " + brief_text(outlier_factor) + " times");
    checked.error_of_bound = error / rms_tolerance_;
    return checked;
  }

  /// Apart from `compare`, which nearly always finds an error no worse than one seen before.
  [[gnu::noinline]] void judge(uint64_t index, double found, Expected expected) {
    if (!accepts(found, expected)) {
      if (off_++ == 0 || index < first_.index) first_ = {index, found, expected};
    } else if (expected.bound != 0 && std::isfinite(found)) {
      worst_ = std::max(worst_, std::abs(found - expected.value) / allowance(expected));
    }
  }

  static std::string digits_text(double number, int digits) {
    std::array<char, 32> text{};
    const auto format = std::chars_format::general;
    return {text.data(), std::to_chars(text.begin(), text.end(), number, format, digits).ptr};
  }
  static std::string brief_text(double number) { return digits_text(number, 2); }
  std::string text(double number) const {
    return digits_text(number, output_->dtype == ASSAY_F64 ? 17 : 10);
  }

  const Tensor* output_;
  Precision precision_;
  double rms_tolerance_;
  uint64_t compared_ = 0;
  uint64_t off_ = 0;
  double worst_ = 0;
  Mismatch first_;
  long double error_squares_ = 0;
  long double expected_squares_ = 0;
  Mismatch outlier_;  ///< The largest error among those that are far from their own values.
};

/// Calls `task(index, tally)` for each index below `count`, on all the CPUs, and joins the tallies.
template <class Task>
Tally tally_in_parallel(const Evidence& evidence, const Tally& empty, uint64_t count,
                        const Task& task) {
  Tally total = empty;
  std::mutex joining;
  evidence.parallel(count, [&](uint64_t index) {
    Tally part = empty;
    task(index, part);
    const std::lock_guard lock(joining);
    total.merge(part);
  });
  return total;
}

/// The same for the problem's tensor `output`, with the evidence's tolerance.
template <class Task>
Tally tally_in_parallel(const Evidence& evidence, size_t output, uint64_t count, const Task& task) {
  const Tally empty(evidence.tensor(output), evidence.rms_tolerance());
  return tally_in_parallel(evidence, empty, count, task);
}

/// Checks an output of one element.
ASSAY_OUT_OF_LINE Checked check_one_element(const Evidence& evidence, size_t output,
                                            Expected expected) {
  double found = 0;
  evidence.output(output, 0, {&found, 1});
  Tally tally(evidence.tensor(output), evidence.rms_tolerance());
  tally.compare(0, found, expected);
  return tally.verdict();
}

/// Checks every element of an output against `reference(x...)`, which returns an Expected from the
/// same element of the problem's first `Inputs` tensors.
template <size_t Inputs, class Reference>
Checked check_each_element(const Evidence& evidence, size_t output, const Reference& reference) {
  constexpr uint64_t chunk = 32768;  // Long, as reading it may be a trip to a device.
  constexpr uint64_t piece = 512;    // Short, to stay in the first cache.
  const assay_dtype dtype = evidence.tensor(output).dtype;
  const uint64_t elements = element_count(evidence.tensor(output));

  const auto check_chunk = [&]<size_t... Input>(uint64_t first, Tally & tally,
                                                std::index_sequence<Input...>) {
    const uint64_t count = std::min(chunk, elements - first);
    std::vector<char> stored(count * dtype_bytes(dtype));
    evidence.raw_output(output, first, count, stored.data());
    std::array<std::array<double, piece>, Inputs> given;
    std::array<double, piece> found;
    for (uint64_t done = 0; done < count; done += piece) {
      const uint64_t length = std::min(piece, count - done);
      (evidence.input(Input, first + done, {given[Input].data(), length}), ...);
      decode(dtype, &stored[done * dtype_bytes(dtype)], {found.data(), length});
      for (uint64_t i = 0; i < length; ++i) {
        tally.compare(first + done + i, found[i], reference(given[Input][i]...));
      }
    }
  };
  const auto task = [&](uint64_t index, Tally& tally) {
    check_chunk(index * chunk, tally, std::make_index_sequence<Inputs>{});
  };
  return tally_in_parallel(evidence, output, ceil_div(elements, chunk), task).verdict();
}

}  // namespace assay
