// tuned's rmsnorm, softmax, swiglu, rope and decoding, through the host's verifier.
#include <gtest/gtest.h>

#include "kernels/cpu/isa.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/rig.hpp"

namespace assay::test {
namespace {

using Map = Value::Map;

/// In every type and instruction set.
void expect_right(const char* workload, const Map& params, const Map& knobs) {
  static uint64_t seed = 0;
  for (const cpu::Isa isa : cpu::runnable_isas()) {
    for (const char* dtype : {"f32", "f64", "f16", "bf16"}) {
      Trial trial{.workload = workload, .params = params, .solution = "tuned", .knobs = knobs};
      trial.seed = ++seed;
      trial.params.set("dtype", dtype);
      trial.knobs.set("isa", cpu::isa_name(isa));
      const TrialOutcome outcome = run_trial(trial);
      EXPECT_EQ(outcome.status, "ok")
          << workload << testing::PrintToString(trial.params) << testing::PrintToString(trial.knobs)
          << ", seed " << seed << ": " << outcome.message;
    }
  }
}

TEST(TunedTransformer, RowsOfAnyLengthAreRightWhereverTheyStartInACacheLine) {
  for (const char* workload : {"rmsnorm", "softmax", "swiglu"}) {
    for (const auto& [rows, columns] : {std::pair{1, 1}, {33, 7}, {2, 128}, {35, 163}, {5, 3301}})
      expect_right(workload, {{"rows", rows}, {"columns", columns}}, {{"stores", "streaming"}});
    expect_right(workload, {{"rows", 3}, {"columns", 203}}, {{"stores", "cached"}});
  }
}

TEST(TunedTransformer, RopeIsRightInBothPairingsForHeadsOfAnyWidth) {
  for (const char* pairing : {"half", "adjacent"}) {
    for (const auto& [tokens, head_dim] : {std::pair{1, 2}, {3, 22}, {2, 80}, {43, 128}}) {
      expect_right("rope",
                   {{"tokens", tokens},
                    {"heads", 3},
                    {"head_dim", head_dim},
                    {"context", 19},
                    {"pairing", pairing}},
                   {{"stores", "streaming"}});
    }
  }
}

TEST(TunedTransformer, DecodingIsRightForAnyGroupOfHeadsWithOrWithoutPagesAndLengths) {
  struct Shape {
    int batch, heads, kv_heads, head_dim, kv_seq, min_kv_seq, page_size;
  };
  for (const Shape& s : {Shape{1, 1, 1, 32, 1, 1, 0},
                         {1, 8, 2, 64, 301, 301, 0},  // Threads share the one sequence.
                         {5, 3, 1, 96, 130, 1, 16},
                         {3, 7, 1, 32, 401, 77, 0},
                         {2, 4, 2, 32, 50, 50, 1},
                         {4, 6, 1, 32, 90, 33, 37},
                         {2, 2, 1, 13, 70, 20, 8}}) {
    expect_right("attention",
                 {{"seq", 1},
                  {"batch", s.batch},
                  {"heads", s.heads},
                  {"kv_heads", s.kv_heads},
                  {"head_dim", s.head_dim},
                  {"kv_seq", s.kv_seq},
                  {"min_kv_seq", s.min_kv_seq},
                  {"page_size", s.page_size}},
                 {});
  }
}

TEST(TunedTransformer, SeveralQueriesAreRightWithPagesLengthsAndAMask) {
  for (const int page_size : {0, 5}) {
    expect_right("attention",
                 {{"batch", 3},
                  {"heads", 2},
                  {"kv_heads", 1},
                  {"head_dim", 20},
                  {"seq", 7},
                  {"kv_seq", 99},
                  {"min_kv_seq", 7},
                  {"page_size", page_size},
                  {"causal", true}},
                 {{"keys", 32}});
  }
}

}  // namespace
}  // namespace assay::test
