// Each thread sweeps its own part of a bank, a stretch at a time: it compares a stretch in one loop
// and overwrites it in another, both of which vectorise, and looks closer only where one is bad.
#include <mutex>

#include <assay/memory_patterns.hpp>
#include <assay/random.hpp>
#include <assay/solution.hpp>

#include "thread_ranges.hpp"

namespace assay::tuned {
namespace {

using memory_test::Findings;
using memory_test::pattern_count;
using memory_test::Patterns;
using memory_test::Word;

constexpr uint32_t stretch_words = 512;

void add_bits(std::array<uint32_t, 2>& to, uint32_t low, uint32_t high) {
  to = {to[0] | low, to[1] | high};
}

class Bank {
 public:
  Bank(const Job& job, const Tensor& tensor)
      : cells_(job.address<Word>(tensor.name)), ranges_(job, element_count(tensor)) {}

  const ThreadRanges& ranges() const { return ranges_; }

  template <uint32_t step>
  void sweep(uint32_t key, uint32_t bank) {
    const Patterns patterns(key, findings_.turn, bank);
    ranges_.each([&](uint32_t /*thread*/, uint64_t first, uint64_t count) {
      detail::with_wide_vectors([&] {
        sweep<step>(patterns, static_cast<uint32_t>(first), static_cast<uint32_t>(first + count));
      });
    });
  }

  Findings end_turn() {
    const Findings found = findings_;
    findings_.sums = {};
    ++findings_.turn;
    return found;
  }

 private:
  template <uint32_t step>
  void sweep(const Patterns patterns, uint32_t first, uint32_t end) {
    [[maybe_unused]] uint32_t sum = 0;
    for (; first < end; first += stretch_words) {
      const uint32_t count = std::min(stretch_words, end - first);
      if constexpr (step > 0) sum += compare<step - 1>(patterns, first, count);
      if constexpr (step < pattern_count) {
        Word* cells = cells_ + first;
        for (uint32_t at = 0; at < count; ++at) cells[at] = patterns.at(step, first + at);
      }
    }
    if constexpr (step > 0) {
      const std::lock_guard lock(noting_);
      findings_.sums[step - 1] += sum;
    }
  }

  /// Returns the words' sum. It reads each once, as a second read might not show the fault.
  template <uint32_t pattern>
  uint32_t compare(const Patterns patterns, uint32_t first, uint32_t count) {
    std::array<uint32_t, stretch_words> low_flips;
    std::array<uint32_t, stretch_words> high_flips;
    const Word* cells = cells_ + first;
    uint32_t sum = 0;
    uint32_t any = 0;
    for (uint32_t at = 0; at < count; ++at) {
      const Word expected = patterns.at(pattern, first + at);
      const uint32_t low = cells[at].low;
      const uint32_t high = cells[at].high;
      sum += low + high;
      low_flips[at] = low ^ expected.low;
      high_flips[at] = high ^ expected.high;
      any |= low_flips[at] | high_flips[at];
    }
    for (uint32_t at = 0; any != 0 && at < count; ++at) {
      note(patterns, pattern, first + at, {low_flips[at], high_flips[at]});
    }
    return sum;
  }

  [[gnu::noinline]] void note(Patterns patterns, uint32_t pattern, uint32_t index, Word flips) {
    if (flips.whole() == 0) return;
    const Word expected = patterns.at(pattern, index);
    const std::lock_guard lock(noting_);
    findings_.patterns |= 1U << pattern;
    if (++findings_.bad_words[0] == 0) ++findings_.bad_words[1];
    findings_.not_first = std::max(findings_.not_first, ~index);
    findings_.last = std::max(findings_.last, index);
    add_bits(findings_.risen, flips.low & ~expected.low, flips.high & ~expected.high);
    add_bits(findings_.fallen, flips.low & expected.low, flips.high & expected.high);
  }

  Word* cells_;
  ThreadRanges ranges_;
  std::mutex noting_;
  Findings findings_{};
};

class MemoryTest : public Operation {
 public:
  MemoryTest(const Job& job, const Value& /*knobs*/)
      : key_(job.address<uint32_t>("key")), findings_(job.address<Findings>("findings")) {
    for (const Tensor& bank : memory_test::banks_of(job.tensors())) {
      banks_.push_back(std::make_unique<Bank>(job, bank));
    }
    details.set("threads_used", banks_.front()->ranges().count());
  }

  void enqueue() override {
    sweep_from<0>();
    for (size_t bank = 0; bank < banks_.size(); ++bank) findings_[bank] = banks_[bank]->end_turn();
  }

 private:
  template <uint32_t step>
  void sweep_from() {
    for (uint32_t bank = 0; bank < banks_.size(); ++bank) banks_[bank]->sweep<step>(*key_, bank);
    if constexpr (step < pattern_count) sweep_from<step + 1>();
  }

  const uint32_t* key_;
  Findings* findings_;
  std::vector<std::unique_ptr<Bank>> banks_;
};

}  // namespace

void add_memory_test(Plugin& plugin) {
  add_solution<MemoryTest>(plugin, {"tuned", "Sweeps on every thread", "memory_test", "cpu"});
}

}  // namespace assay::tuned
