// The real solutions on real backends, whose memory goes bad between one launch and the next.
#include <functional>

#include <gmock/gmock.h>

#include <assay/abilities/compiler.h>
#include <assay/abilities/threads.h>
#include <assay/tensor.hpp>

#include "tests/plugins/backends/opencl/targets.hpp"
#include "tests/plugins/solutions/portable_shaders/targets.hpp"

namespace assay::test {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

constexpr uint64_t bank_words = 20'000;  // More than a block takes.
constexpr uint64_t all_words = bank_words + 17'003;
constexpr uint64_t sweep_launches = 7 * 2;

/// Stands between the host and a backend, while it lives.
class Meddler {
 public:
  /// Gets a launch's number, and makes the launch or does not.
  using Around = std::function<void(uint64_t number, const std::function<void()>& launch)>;

  explicit Meddler(const std::string& backend)
      : table_(const_cast<assay_backend&>(backend_named(backend))), real_(table_) {
    current = this;
    table_.allocate = allocate;
    table_.ability = ability;
  }
  Meddler(const Meddler&) = delete;
  Meddler& operator=(const Meddler&) = delete;
  ~Meddler() { table_ = real_; }

  /// By its index among the words of both banks.
  uint64_t get(uint64_t index) {
    uint64_t word = 0;
    call(real_.read, device_, bank_of(index), offset_of(index), &word, sizeof word);
    return word;
  }
  void put(uint64_t index, uint64_t word) {
    call(real_.write, device_, bank_of(index), offset_of(index), &word, sizeof word);
  }

  Around around = [](uint64_t, const auto& launch) { launch(); };

 private:
  assay_buffer* bank_of(uint64_t index) const { return buffers_.at(2 + index / bank_words); }
  static uint64_t offset_of(uint64_t index) { return (16 << 10) + index % bank_words * 8; }

  template <class Table>
  static const Table& real(const char* name) {
    return *static_cast<const Table*>(current->real_.ability(current->real_.data, name));
  }

  static assay_status allocate(assay_device* device, uint64_t bytes, uint32_t place, uint32_t peer,
                               assay_buffer** buffer, const assay_sink* sink) {
    const assay_status status = current->real_.allocate(device, bytes, place, peer, buffer, sink);
    current->device_ = device;
    current->buffers_.push_back(*buffer);
    return status;
  }

  static assay_status launch(assay_device* device, assay_kernel* kernel, const assay_launch* how,
                             const assay_sink* sink) {
    return guarded(sink, [&] {
      current->around(current->launches_++, [&] {
        call(real<assay_compiler>(ASSAY_COMPILER).launch, device, kernel, how);
      });
    });
  }

  static void run(assay_device* device, uint32_t count, void (*task)(void*, uint32_t),
                  void* context) {
    current->around(current->launches_++,
                    [&] { real<assay_threads>(ASSAY_THREADS).run(device, count, task, context); });
  }

  static const void* ability(void* data, const char* name) {
    const void* table = current->real_.ability(data, name);
    if (table != nullptr && name == std::string(ASSAY_COMPILER)) {
      current->compiler_ = real<assay_compiler>(name);
      current->compiler_.launch = launch;
      return &current->compiler_;
    }
    if (table != nullptr && name == std::string(ASSAY_THREADS)) {
      current->threads_ = real<assay_threads>(name);
      current->threads_.run = run;
      return &current->threads_;
    }
    return table;
  }

  static inline Meddler* current = nullptr;
  assay_backend& table_;
  assay_backend real_;
  assay_compiler compiler_{};
  assay_threads threads_{};
  assay_device* device_ = nullptr;
  std::vector<assay_buffer*> buffers_;
  uint64_t launches_ = 0;
};

class MemoryTest : public testing::TestWithParam<std::string> {
 protected:
  static bool is_cpu() { return GetParam() == "cpu"; }
  /// A kernel hands the findings over with one more.
  static uint64_t operation_launches() { return sweep_launches + (is_cpu() ? 0 : 1); }

  static TrialOutcome run(uint64_t words = all_words) {
    return run_trial({.workload = "memory_test",
                      .params = Value::Map{{"fraction", 0.5},
                                           {"memory_bytes", 16 * words},
                                           {"bank_bytes", 8 * bank_words}},
                      .solution = is_cpu() ? "tuned" : "portable",
                      .backend = GetParam(),
                      .device = is_cpu()                 ? 0
                                : GetParam() == "opencl" ? pocl().device
                                                         : lavapipe_on(GetParam()),
                      .threads = is_cpu() ? 2U : 0U,
                      .timer = "wall"});
  }

  /// Why the case is wrong.
  std::string fault_with(Meddler::Around around) {
    meddler_.around = std::move(around);
    const TrialOutcome outcome = run();
    EXPECT_EQ(outcome.status, "wrong") << outcome.message;
    return outcome.message;
  }
  std::string fault_without(const std::function<bool(uint64_t number)>& is_skipped) {
    return fault_with([&](uint64_t number, const auto& launch) {
      if (!is_skipped(number)) launch();
    });
  }

  Meddler meddler_{GetParam()};
};

TEST_P(MemoryTest, PassesGoodMemoryOfAnySize) {
  for (const uint64_t words : {uint64_t{1}, all_words}) {
    const TrialOutcome outcome = run(words);
    EXPECT_EQ(outcome.status, "ok") << outcome.message;
    EXPECT_EQ(outcome.metrics["tested_bytes"], 8 * words);
  }
}

TEST_P(MemoryTest, NamesAStuckBit) {
  const auto stick = [&](uint64_t, const auto& launch) {
    launch();
    meddler_.put(all_words - 1, meddler_.get(all_words - 1) | uint64_t{1} << 45U);
  };
  EXPECT_THAT(
      fault_with(stick),
      StartsWith("bank1[17002], at address 0x48450, is bad memory: 3 bad words read back, at "
                 "that address alone; bit 45 turned from 0 to 1; patterns: address, walking"));
}

TEST_P(MemoryTest, NamesTheRangeAndTheBitsOfSeveralBadWords) {
  const auto stick = [&](uint64_t, const auto& launch) {
    launch();
    meddler_.put(16'384, meddler_.get(16'384) & ~uint64_t{1});
    meddler_.put(19'000, meddler_.get(19'000) & ~(uint64_t{1} << 63U));
    meddler_.put(20'001, meddler_.get(20'001) | 4U);
  };
  EXPECT_THAT(
      fault_with(stick),
      StartsWith("bank0[16384], at address 0x20000, is bad memory: 9 bad words read back, up "
                 "to address 0x27108; bit 2 turned from 0 to 1 and bits 0x8000000000000001 "
                 "turned from 1 to 0"));
}

TEST_P(MemoryTest, FindsTwoAddressesOfOneCell) {
  uint64_t cell = 0;
  const auto share = [&](uint64_t, const auto& launch) {
    meddler_.put(777, cell);
    meddler_.put(bank_words + 777, cell);
    launch();
    cell = meddler_.get(777) != cell ? meddler_.get(777) : meddler_.get(bank_words + 777);
  };
  EXPECT_THAT(fault_with(share), StartsWith("bank0[777], at address 0x1848, is bad memory"));
}

TEST_P(MemoryTest, KeepsABitThatFlippedOnceInAnOperationThatOthersFollowed) {
  const auto flip = [&](uint64_t number, const auto& launch) {
    launch();
    if (number == operation_launches() + 1) meddler_.put(5, meddler_.get(5) ^ 1U);
  };
  EXPECT_EQ(fault_with(flip),
            "after timing: bank0[5], at address 0x28, is bad memory: 1 bad word read back, at that "
            "address alone; bit 0 turned from 1 to 0; patterns: address");
}

TEST_P(MemoryTest, FailsASolutionThatDoesNothingAndDoesNotBlameTheMemory) {
  EXPECT_THAT(fault_without([](uint64_t) { return true; }), StartsWith("findings[0, "));
}

TEST_P(MemoryTest, FailsASolutionThatLeavesOutABank) {
  EXPECT_THAT(fault_without([](uint64_t number) { return number % 2 == 1; }),
              AllOf(StartsWith("findings[1, 0] is 0"), EndsWith("from bank1")));
}

TEST_P(MemoryTest, FailsASolutionThatLeavesOutTheLastRead) {
  EXPECT_THAT(fault_without([](uint64_t number) { return number == sweep_launches - 2; }),
              HasSubstr("\"inverted random\" was not read back"));
}

TEST_P(MemoryTest, LooksAtTheMemoryItself) {
  const auto forget = [&](uint64_t number, const auto& launch) {
    launch();
    if (number == sweep_launches - 1) meddler_.put(all_words - 1, 0);
  };
  EXPECT_THAT(fault_with(forget),
              StartsWith("bank1[17002], at address 0x48450, is 0x0000000000000000"));
}

TEST_P(MemoryTest, FailsASolutionThatWritesPastABank) {
  const auto overrun = [&](uint64_t, const auto& launch) {
    launch();
    meddler_.put(all_words, 0);
  };
  EXPECT_THAT(fault_with(overrun), HasSubstr("past the end of bank1"));
}

INSTANTIATE_TEST_SUITE_P(On, MemoryTest, testing::Values(BUILT_BACKENDS),
                         [](const auto& each) { return each.param; });

std::vector<uint64_t> bank_sizes(const Value& facts) {
  const assay_workload& workload = workload_named("memory_test");
  const Value params = with_defaults("memory_test", Value::Map{{"fraction", "90%"}}, facts);
  const assay_problem* problem = nullptr;
  call(workload.pose, workload.data, ValueView(params).get(), &problem);
  std::vector<uint64_t> sizes;
  for (const Tensor* tensor : listed(problem->tensors)) {
    if (tensor->role == ASSAY_ROLE_SCRATCH) sizes.push_back(dense_bytes(*tensor));
  }
  problem->destroy(problem->state);
  return sizes;
}

TEST(MemoryTestBanks, HoldTheFractionOfALargeCardAndEachFitABuffer) {
  constexpr uint64_t card_bytes = 80'000'000'000;
  std::vector<uint64_t> expected(16, uint64_t{4} << 30U);
  expected.push_back(72'000'000'000 - (uint64_t{64} << 30U));
  EXPECT_EQ(bank_sizes(Value::Map{{"memory_bytes", card_bytes}}), expected);
  EXPECT_THAT(bank_sizes(Value::Map{{"memory_bytes", card_bytes}, {"max_buffer_bytes", 1 << 30}}),
              AllOf(testing::SizeIs(68), testing::Each(testing::Le((1 << 30) - (2 << 20)))));
}

}  // namespace
}  // namespace assay::test
