#include "suspects.hpp"

#include <algorithm>
#include <string>

#include <assay/random.hpp>

namespace assay {

std::vector<double> projection_weights(uint64_t seed, uint64_t count) {
  std::vector<double> weights(count);
  Random(seed, ~uint64_t{0}).generate(0, count, weights.data(), [](uint32_t word) {
    return static_cast<int32_t>(word >> 16U) + 1;
  });
  return weights;
}

void Suspects::add(uint64_t row) {
  const std::lock_guard lock(adding_);
  ++count_;
  first_.insert(std::lower_bound(first_.begin(), first_.end(), row), row);
  if (first_.size() > 8) first_.pop_back();
}

void Suspects::settle(const Tally& compared, const char* rows, Checked& checked) const {
  try {
    compared.verdict();
  } catch (const WrongElement& wrong) {
    throw WrongElement(wrong.tensor, wrong.index,
                       wrong.what() + ("; " + std::string(rows)) +
                           " that fail a projection: " + std::to_string(count_),
                       wrong.expected);
  }
  if (count_ == first_.size()) checked.coverage = "every element of integers, by projection";
}

}  // namespace assay
