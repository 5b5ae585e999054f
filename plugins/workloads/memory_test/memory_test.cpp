// Patterns over most of a device's memory, to find what is bad in it.
//
// The device compares for itself, as that much memory would take minutes to pass through the host.
// The host holds it to its word twice: by the sum of every word that it read, and by looking at
// samples of what it left.
#include <bit>
#include <cmath>
#include <deque>
#include <optional>

#include <fmt/core.h>

#include <assay/memory_patterns.hpp>
#include <assay/random.hpp>
#include <assay/workload.hpp>

#include "common/text.hpp"
#include "common/words.hpp"

namespace assay::memory_test {
namespace {

constexpr uint64_t word_bytes = sizeof(uint64_t);
constexpr uint64_t most_banks = 4096;
constexpr size_t findings_tensor = 1;

constexpr std::array<const char*, pattern_count> pattern_names{
    "address", "inverted address", "walking one", "walking zero", "random", "inverted random"};

uint64_t whole(const std::array<uint32_t, 2>& halves) { return Word{halves[0], halves[1]}.whole(); }

std::string bits_text(uint64_t bits) {
  return std::has_single_bit(bits) ? fmt::format("bit {}", std::countr_zero(bits))
                                   : fmt::format("bits {:#018x}", bits);
}

std::string flips_text(uint64_t risen, uint64_t fallen) {
  Words parts;
  if (risen != 0) parts.push_back(bits_text(risen) + " turned from 0 to 1");
  if (fallen != 0) parts.push_back(bits_text(fallen) + " turned from 1 to 0");
  return join(parts, " and ");
}

bool tells_of_faults(const Findings& found) {
  return (found.patterns | found.not_first | found.last | whole(found.bad_words) |
          whole(found.risen) | whole(found.fallen)) != 0;
}

/// What a faultless read of these words sums to, for a pattern and for its complement.
template <uint32_t pattern>
void add_sums(Patterns contents, uint32_t first, uint32_t count,
              std::span<std::atomic<uint32_t>> to) {
  uint32_t sum = 0;
  detail::with_wide_vectors([=, &sum] {
    uint32_t total = 0;
    for (uint32_t index = first; index != first + count; ++index) {
      const Word word = contents.at(pattern, index);
      total += word.low + word.high;
    }
    sum = total;
  });
  to[pattern] += sum;
  to[pattern + 1] -= sum + 2 * count;
}

class MemoryTest : public Problem {
 public:
  explicit MemoryTest(const Value& params)
      : bank_words_(params["bank_bytes"].count() / word_bytes) {
    const double bytes = params["fraction"].real() * params["memory_bytes"].real();
    words_ = static_cast<uint64_t>(std::round(bytes)) / word_bytes;
    if (words_ == 0) throw Invalid("fraction leaves not one word of 8 bytes to test; raise it");
    const uint64_t banks = ceil_div(words_, bank_words_);
    if (banks > most_banks) {
      throw Invalid(fmt::format("bank_bytes makes {} banks, and the most is {}; raise it", banks,
                                most_banks));
    }
    tensors = {make_tensor("key", ASSAY_ROLE_IN, ASSAY_U32, {1}),
               make_tensor("findings", ASSAY_ROLE_OUT, ASSAY_U32, {banks, findings_fields})};
    for (uint64_t bank = 0; bank < banks; ++bank) {
      tensors.push_back(make_tensor(names_.emplace_back(fmt::format("bank{}", bank)).c_str(),
                                    ASSAY_ROLE_SCRATCH, ASSAY_U64, {words_in(bank)}));
    }
    read_bytes = write_bytes = product({pattern_count, words_, word_bytes});
  }

  void fill(uint64_t /*pattern*/, uint64_t seed, const assay_elements& into) const override {
    std::fill_n(static_cast<uint32_t*>(into.data), into.count, Random(seed, 0)[0]);
  }

  Checked check(const Evidence& evidence) const override {
    uint32_t key = 0;
    evidence.raw_input(0, 0, 1, &key);
    std::vector<Findings> found(names_.size());
    evidence.raw_output(findings_tensor, 0, found.size() * findings_fields, found.data());

    require_no_faults(found);
    for (uint32_t bank = 0; bank < found.size(); ++bank) {
      const Patterns contents(key, found[bank].turn, bank);
      require_sums(evidence, bank, contents, found[bank]);
      require_last_pattern(evidence, bank, contents);
    }
    require_new_turn(found.front().turn);
    return {"every word of " + bytes_text(words_ * word_bytes) + " in 6 patterns, on the device"};
  }

  Value metrics(double /*time_ns*/) const override {
    return Value::Map{{"tested_bytes", words_ * word_bytes}};
  }

 private:
  uint64_t words_in(uint64_t bank) const {
    return std::min(bank_words_, words_ - bank * bank_words_);
  }
  /// In bytes, as if the banks lay back to back.
  uint64_t address_of(uint64_t bank, uint64_t index) const {
    return (bank * bank_words_ + index) * word_bytes;
  }

  [[noreturn]] void blame_word(uint64_t bank, uint64_t index, const std::string& cause) const {
    throw WrongElement(names_[bank], index,
                       fmt::format("{}[{}], at address {:#x}, {}", names_[bank], index,
                                   address_of(bank, index), cause));
  }
  [[noreturn]] void blame_findings(uint64_t bank, uint64_t field, const std::string& cause) const {
    const uint64_t index = bank * findings_fields + field;
    throw WrongElement("findings", index, element_name(tensors[findings_tensor], index) + cause);
  }

  /// Poison, or a solution's bug, must not be taken for bad memory.
  void require_sense(uint64_t bank, const Findings& found) const {
    if (found.patterns != 0 && found.patterns >> pattern_count == 0 &&
        ~found.not_first <= found.last && found.last < words_in(bank) &&
        whole(found.bad_words) != 0 && (whole(found.risen) | whole(found.fallen)) != 0) {
      return;
    }
    blame_findings(bank, pattern_count + 1,
                   " and what follows it were not written, or describe no possible fault");
  }

  void require_no_faults(const std::vector<Findings>& banks) const {
    std::optional<uint64_t> first;
    uint64_t last_address = 0;
    uint64_t bad_words = 0;
    uint64_t risen = 0;
    uint64_t fallen = 0;
    uint32_t failed = 0;
    for (uint64_t bank = 0; bank < banks.size(); ++bank) {
      const Findings& found = banks[bank];
      if (!tells_of_faults(found)) continue;
      require_sense(bank, found);
      if (!first) first = bank;
      last_address = address_of(bank, found.last);
      bad_words += whole(found.bad_words);
      risen |= whole(found.risen);
      fallen |= whole(found.fallen);
      failed |= found.patterns;
    }
    if (!first) return;

    const uint32_t index = ~banks[*first].not_first;
    Words names;
    for (uint32_t pattern = 0; pattern < pattern_count; ++pattern) {
      if ((failed >> pattern & 1U) != 0) names.emplace_back(pattern_names.at(pattern));
    }
    const std::string extent = last_address == address_of(*first, index)
                                   ? "at that address alone"
                                   : fmt::format("up to address {:#x}", last_address);
    blame_word(*first, index,
               fmt::format("is bad memory: {} read back, {}; {}; patterns: {}",
                           counted(bad_words, "bad word"), extent, flips_text(risen, fallen),
                           join(names)));
  }

  void require_sums(const Evidence& evidence, uint32_t bank, const Patterns& contents,
                    const Findings& found) const {
    constexpr uint64_t task_words = 1 << 20;
    const uint64_t words = words_in(bank);
    std::array<std::atomic<uint32_t>, pattern_count> sums{};
    evidence.parallel(ceil_div(words, task_words), [&](uint64_t task) {
      const auto first = static_cast<uint32_t>(task * task_words);
      const auto count = static_cast<uint32_t>(std::min(task_words, words - first));
      add_sums<0>(contents, first, count, sums);
      add_sums<2>(contents, first, count, sums);
      add_sums<4>(contents, first, count, sums);
    });
    for (uint32_t pattern = 0; pattern < pattern_count; ++pattern) {
      if (found.sums.at(pattern) == sums.at(pattern)) continue;
      blame_findings(bank, pattern,
                     fmt::format(" is {}, expected {}: the pattern \"{}\" was not read back, right "
                                 "and whole, from {}",
                                 found.sums.at(pattern), sums.at(pattern).load(),
                                 pattern_names.at(pattern), names_[bank]));
    }
  }

  /// Reads both ends, and a run in each of the equal stretches between them.
  void require_last_pattern(const Evidence& evidence, uint32_t bank,
                            const Patterns& contents) const {
    constexpr uint64_t stretches = 32;
    const uint64_t words = words_in(bank);
    std::vector<uint64_t> run(std::min<uint64_t>(words, 512));
    const uint64_t last = words - run.size();
    const Random random(evidence.seed(), bank);
    std::vector<uint64_t> starts{0};
    for (uint64_t stretch = 0; stretch < stretches && last >= stretches; ++stretch) {
      starts.push_back(stretch * (last / stretches) + random.choose(stretch, last / stretches));
    }
    starts.push_back(last);
    for (const uint64_t start : starts) {
      evidence.raw_output(first_bank + bank, start, run.size(), run.data());
      for (uint64_t at = 0; at < run.size(); ++at) {
        const uint64_t expected =
            contents.at(pattern_count - 1, static_cast<uint32_t>(start + at)).whole();
        if (run[at] == expected) continue;
        blame_word(bank, start + at,
                   fmt::format("is {:#018x}, expected {:#018x}: the last pattern was not written "
                               "there, or the memory has lost it since",
                               run[at], expected));
      }
    }
  }

  /// The first two checks have the same key and the timed operations between them.
  void require_new_turn(uint32_t turn) const {
    if (++checks_ == 1) first_turn_ = turn;
    if (checks_ == 2 && turn == first_turn_) {
      blame_findings(0, pattern_count,
                     fmt::format(" is still {}, expected each operation to take a new turn", turn));
    }
  }

  uint64_t bank_words_;
  uint64_t words_ = 0;
  std::deque<std::string> names_;  // Of the banks, which point to them.
  mutable uint64_t checks_ = 0;
  mutable uint32_t first_turn_ = 0;
};

Value shape(uint64_t elements) {
  const uint64_t words = std::min(elements, uint64_t{1} << 29U);
  return Value::Map{{"fraction", 1.0}, {"memory_bytes", words * word_bytes}};
}

}  // namespace
}  // namespace assay::memory_test

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  // Only the fraction is in an id, which is then the same for like devices.
  add_workload<memory_test::MemoryTest>(
      plugin,
      {.name = "memory_test",
       .help = "patterns written to a fraction of the memory and read back, to find bad bits",
       .params = {real_field("fraction", "the share of memory_bytes to test")
                      .range(0, 1)
                      .fallback("0.5")
                      .always_in_id(),
                  integer_field("memory_bytes", "what the fraction is of")
                      .unit("bytes")
                      .range(8, 0x1p50)
                      .fallback("device.memory_bytes"),
                  // A buffer also holds the guard bands.
                  integer_field("bank_bytes", "the most in one tensor")
                      .unit("bytes")
                      .range(8, 0x1p32)
                      .fallback("min(4Gi, first_known(device.max_buffer_bytes - 2Mi, 4Gi))")},
       .metrics = {integer_field("tested_bytes", "the memory that was tested").unit("bytes")},
       .shape = memory_test::shape});
}
