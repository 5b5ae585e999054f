#pragma once

#include <cstdint>
#include <mutex>

namespace assay::host {

/// Counts faults that several threads find, and keeps the place of the first.
class Faults {
 public:
  /// Tests the `count` places from `first` on; `is_faulty` takes their distance from it.
  template <class Test>
  void scan(uint64_t first, uint64_t count, const Test& is_faulty) {
    uint64_t found = 0;
    for (uint64_t at = 0; at < count; ++at) found += is_faulty(at) ? 1 : 0;
    if (found == 0) return;
    uint64_t at = 0;
    while (!is_faulty(at)) ++at;
    const std::lock_guard lock(adding_);
    count_ += found;
    if (first + at < first_) first_ = first + at;
  }

  uint64_t count() const { return count_; }
  uint64_t first() const { return first_; }

 private:
  std::mutex adding_;
  uint64_t count_ = 0;
  uint64_t first_ = UINT64_MAX;
};

}  // namespace assay::host
