// What the workload `memory_test` and its solutions agree on.
//
// An operation is seven sweeps. Sweep s reads every word of every bank, compares it with pattern
// s - 1, and overwrites it with pattern s; the first only writes, and the last only reads. A sweep
// ends in all banks before the next begins, and all go one way, so between a word's write and its
// read the whole memory passes through the caches.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <assay/job.hpp>

namespace assay::memory_test {

inline constexpr uint32_t pattern_count = 6;

/// One row of the tensor `findings`: what a bank has shown. All but the sums cover every operation
/// so far, so that a fault which comes once is not lost. It starts as zeros.
struct Findings {
  std::array<uint32_t, pattern_count> sums;  ///< Of both halves of each word that was read.
  uint32_t turn;                             ///< The operations before this one.
  uint32_t patterns;                         ///< A bit for each that was read back wrong.
  std::array<uint32_t, 2> bad_words;         ///< Low half first, as below. Each read counts.
  uint32_t not_first;                        ///< The complement of the lowest bad index.
  uint32_t last;
  std::array<uint32_t, 2> risen;   ///< The bits that were written as 0 and read as 1,
  std::array<uint32_t, 2> fallen;  ///< and the reverse.
};
inline constexpr uint64_t findings_fields = sizeof(Findings) / sizeof(uint32_t);

/// A 64-bit word as its halves, which vector units and WGSL can work on.
struct Word {
  uint32_t low;
  uint32_t high;

  constexpr uint64_t whole() const { return uint64_t{high} << 32U | low; }
};

/// The contents of one bank. Each odd pattern is the complement of the one before it.
class Patterns {
 public:
  constexpr Patterns(uint32_t key, uint32_t turn, uint32_t bank)
      : salt_(key + turn), bank_(bank), stream_(mix(mix(salt_) + bank)) {}

  constexpr Word at(uint32_t pattern, uint32_t index) const {
    const Word word = pattern < 2   ? Word{index, bank_}
                      : pattern < 4 ? walking(index)
                                    : random(index);
    const uint32_t invert = 0U - pattern % 2;
    return {word.low ^ invert, word.high ^ invert};
  }

 private:
  constexpr Word walking(uint32_t index) const {
    const uint32_t place = index + salt_;
    const uint32_t in_high = place >> 5U & 1U;
    return {(in_high ^ 1U) << place % 32, in_high << place % 32};
  }

  constexpr Word random(uint32_t index) const {
    const uint32_t low = mix(index ^ stream_);
    return {low, mix(low + stream_)};
  }

  /// Wellons's "lowbias32".
  static constexpr uint32_t mix(uint32_t bits) {
    bits = (bits ^ bits >> 16U) * 0x7feb352dU;
    bits = (bits ^ bits >> 15U) * 0x846ca68bU;
    return bits ^ bits >> 16U;
  }

  uint32_t salt_;
  uint32_t bank_;
  uint32_t stream_;
};

/// The tensors are key, findings, and then the banks.
inline constexpr size_t first_bank = 2;
inline std::span<const Tensor> banks_of(const std::vector<Tensor>& tensors) {
  return std::span(tensors).subspan(first_bank);
}

/// A workspace of zeros, shaped as `findings`, in which a solution keeps them: the host overwrites
/// that tensor between operations.
inline Tensor make_ledger(const Job& job) {
  Tensor ledger = job.tensor("findings");
  const std::vector<std::byte> zeros(dense_bytes(ledger));
  ledger.buffer = job.workspace(zeros.size());
  ledger.offset_bytes = 0;
  call(job.backend().write, job.device(), ledger.buffer, 0, zeros.data(), zeros.size());
  return ledger;
}

/// Calls `launch(tensor, words, bank, step)` for each bank in each sweep, in their order.
template <class Launcher>
void for_each_sweep(const Job& job, const Launcher& launch) {
  for (uint32_t step = 0; step <= pattern_count; ++step) {
    uint32_t bank = 0;
    for (const Tensor& tensor : banks_of(job.tensors())) {
      launch(tensor, static_cast<uint32_t>(element_count(tensor)), bank++, step);
    }
  }
}

}  // namespace assay::memory_test
