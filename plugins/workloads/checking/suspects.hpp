// Freivalds' check covers all of a product for the cost of reading it: each row's weighted sum can
// be had from the inputs without forming the row. On integers the two are equal, unless the output
// had to be rounded, so a row that differs is only a suspect and the reference has the last word.
#pragma once

#include <mutex>
#include <vector>

#include <assay/tally.hpp>

namespace assay {

/// Never zero, so that one wrong element always shows, and small enough that doubles stay exact.
std::vector<double> projection_weights(uint64_t seed, uint64_t count);

class Suspects {
 public:
  /// From any thread.
  void add(uint64_t row);

  /// The lowest few, which the reference can afford.
  const std::vector<uint64_t>& first() const { return first_; }

  /// Takes the reference's comparisons of those. Throws Wrong, or else credits `checked` with the
  /// projection if no suspect is left. `rows` is what to call them.
  void settle(const Tally& compared, const char* rows, Checked& checked) const;

 private:
  std::mutex adding_;
  uint64_t count_ = 0;
  std::vector<uint64_t> first_;
};

}  // namespace assay
