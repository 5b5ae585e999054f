// The cpu backend's streaming kernels and microbenchmarks, through the host's verifier.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <assay/random.hpp>

#include "host/system/files.hpp"
#include "kernels/cpu/isa.hpp"
#include "plugins/solutions/tuned/cache_size.hpp"
#include "tests/support/rig.hpp"

namespace assay::test {
namespace {

/// 1, a prime within a few vectors, a seeded one, and a prime that several threads share.
std::array<uint64_t, 4> sizes(uint64_t seed) {
  return {1, 131, 2 + Random(seed, 0).choose(0, 3000), 24001};
}

TrialOutcome expect_right(const Trial& trial) {
  TrialOutcome outcome = run_trial(trial);
  EXPECT_EQ(outcome.status, "ok") << outcome.message;
  return outcome;
}

/// Every size, type and instruction set. Only ops that write a whole tensor have `stores`.
void expect_right_everywhere(const char* workload, const char* op, const Value::List& stores,
                             std::initializer_list<const char*> dtypes = {"f32", "f64", "f16",
                                                                          "bf16"}) {
  uint64_t seed = 0;
  for (const cpu::Isa isa : cpu::runnable_isas()) {
    for (const char* dtype : dtypes) {
      for (const Value& store : stores) {
        for (const uint64_t n : sizes(++seed)) {
          SCOPED_TRACE(testing::Message() << workload << " " << op << " " << cpu::isa_name(isa)
                                          << " " << dtype << " n=" << n << " seed=" << seed);
          Trial trial{workload, Value::Map{{"n", n}, {"dtype", dtype}}, "tuned"};
          trial.seed = seed;
          trial.knobs.set("isa", cpu::isa_name(isa));
          if (*op != '\0') trial.params.set("op", op);
          if (!store.is_null()) trial.knobs.set("stores", store);
          expect_right(trial);
        }
      }
    }
  }
}

Value::List both_stores() { return {"cached", "streaming"}; }
Value::List no_stores() { return {Value()}; }

TEST(TunedStreaming, BandwidthIsRight) {
  for (const char* op : {"copy", "scale", "add", "triad"}) {
    expect_right_everywhere("bandwidth", op, both_stores());
  }
  expect_right_everywhere("bandwidth", "dot", no_stores());
}

TEST(TunedStreaming, CountsOnOnlyAVirtualMachinesShareOfTheCache) {
  const auto usable_mib = [](uint64_t stated_mib, int cores, bool in_virtual_machine) {
    const Value facts = Value::Map{{"cache_bytes", stated_mib << 20U}, {"compute_units", cores}};
    return tuned::usable_cache_bytes(facts, in_virtual_machine) >> 20U;
  };
  EXPECT_EQ(usable_mib(300, 2, false), 300);
  EXPECT_EQ(usable_mib(300, 2, true), 32);
  EXPECT_EQ(usable_mib(300, 16, true), 80);
  EXPECT_EQ(usable_mib(300, 64, true), 300);
  EXPECT_EQ(usable_mib(8, 2, true), 8);
}

TEST(TunedStreaming, ElementwiseIsRight) {
  for (const char* op : {"relu", "gelu", "silu", "exp"}) {
    expect_right_everywhere("elementwise", op, both_stores());
  }
}

TEST(TunedStreaming, ReductionIsRight) {
  for (const char* op : {"sum", "max"}) expect_right_everywhere("reduction", op, no_stores());
}

TEST(TunedMicrobenchmarks, PeakIsRightInTheTypesThatTheProcessorComputesIn) {
  expect_right_everywhere("peak", "", no_stores(), {"f32", "f64"});
  const TrialOutcome narrow = run_trial({"peak", Value::Map{{"n", 8}, {"dtype", "bf16"}}, "tuned"});
  EXPECT_EQ(narrow.status, "skipped");
  EXPECT_THAT(narrow.message, testing::HasSubstr("no arithmetic in bf16"));
}

TEST(TunedMicrobenchmarks, PeakRunsOnEach16BitUnitThatLinuxLists) {
  const std::string flags = read_file("/proc/cpuinfo");
  const auto expect_unit = [&](const char* flag, const char* isa, const char* dtype,
                               const char* unit) {
    const bool is_listed = flags.find(flag) != std::string::npos;
    for (const uint64_t n : {1, 37, 1000}) {
      Trial trial{"peak", Value::Map{{"n", n}, {"dtype", dtype}, {"unit", unit}, {"steps", 7}},
                  "tuned"};
      trial.knobs.set("isa", isa);
      trial.threads = 3;
      const TrialOutcome outcome = run_trial(trial);
      // An older Linux lists no flag that it does not know.
      EXPECT_THAT(outcome.status, testing::AnyOf("ok", is_listed ? "ok" : "skipped"))
          << flag << " n=" << n << ": " << outcome.message;
    }
  };
  expect_unit("avx512_bf16", "avx512bf16", "bf16", "matrix");
  expect_unit("amx_bf16", "amx", "bf16", "matrix");
  expect_unit("amx_fp16", "amx", "f16", "matrix");
  expect_unit("avx512_fp16", "avx512fp16", "f16", "vector");
  EXPECT_EQ(run_trial({"peak", Value::Map{{"unit", "matrix"}}, "tuned"}).status, "skipped");
}

TEST(TunedMicrobenchmarks, LatencyIsRightWithFewerNodesThanLoadsOrMore) {
  for (const uint64_t nodes : sizes(1)) {
    const Value::Map params{{"bytes", 64 * nodes}, {"loads", 1009}};
    EXPECT_TRUE(expect_right({"latency", params, "tuned"}).metrics.has("load_ns")) << nodes;
  }
}

TEST(TunedMicrobenchmarks, LaunchHasNothingToVerify) {
  EXPECT_EQ(expect_right({"launch", {}, "tuned"}).validation["verdict"].text(), "not_run");
}

TEST(Copy, TransfersAnyNumberOfBytes) {
  for (const uint64_t bytes : sizes(2)) {
    for (const char* direction : {"h2d", "d2h", "d2d"}) {
      for (const char* memory : {"pinned", "pageable"}) {
        SCOPED_TRACE(testing::Message() << bytes << " " << direction << " " << memory);
        expect_right({"transfer",
                      Value::Map{{"bytes", bytes}, {"direction", direction}, {"memory", memory}},
                      "portable"});
      }
    }
  }
}

}  // namespace
}  // namespace assay::test
