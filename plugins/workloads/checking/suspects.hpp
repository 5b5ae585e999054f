// Freivalds' check covers all of a product for the cost of reading it: each row's weighted sum can
// be had from the inputs without forming the row. On integers the two are equal, unless the output
// had to be rounded, so a row that differs is only a suspect and the reference has the last word.
#pragma once

#include <algorithm>
#include <mutex>
#include <string>
#include <vector>

#include <assay/random.hpp>
#include <assay/tally.hpp>

namespace assay {

/// Never zero, so that one wrong element always shows, and small enough that doubles stay exact.
inline std::vector<double> projection_weights(uint64_t seed, uint64_t count) {
  std::vector<double> weights(count);
  Random(seed, ~uint64_t{0}).generate(0, count, weights.data(), [](uint32_t word) {
    return static_cast<int32_t>(word >> 16U) + 1;
  });
  return weights;
}

class Suspects {
 public:
  /// From any thread.
  void add(uint64_t row) {
    const std::lock_guard lock(adding_);
    ++count_;
    first_.insert(std::lower_bound(first_.begin(), first_.end(), row), row);
    if (first_.size() > 8) first_.pop_back();
  }

  /// The lowest few, which the reference can afford.
  const std::vector<uint64_t>& first() const { return first_; }

  /// Takes the reference's comparisons of those. Throws Wrong, or else credits `checked` with the
  /// projection if no suspect is left. `rows` is what to call them.
  void settle(const Tally& compared, const char* rows, Checked& checked) const {
    try {
      compared.verdict();
    } catch (const WrongElement& wrong) {
      throw WrongElement(wrong.tensor, wrong.index,
                         wrong.what() + ("; " + std::string(rows)) +
                             " that fail a projection: " + std::to_string(count_));
    }
    if (count_ == first_.size()) checked.coverage = "every element of integers, by projection";
  }

 private:
  std::mutex adding_;
  uint64_t count_ = 0;
  std::vector<uint64_t> first_;
};

}  // namespace assay
