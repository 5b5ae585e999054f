// rmsnorm, softmax, swiglu, rope, and attention's pages and lengths. tests/verifier has their
// shortcuts.
#include <cmath>
#include <numeric>

#include <assay/tensor.hpp>

#include "checker.hpp"
#include "tests/support/rig.hpp"

namespace assay::test {
namespace {

/// The answer passes, and is wrong once its last element is off by a thousandth.
void expect_answer(const Checker& checker, Tensors tensors, const char* output = "y") {
  EXPECT_THAT(checker.check(tensors), passes());
  tensors[output].back() *= 1.001;
  EXPECT_THAT(checker.check(tensors), fails());
}

TEST(Transformer, TheOperatorsAgreeWithExamplesOnPaper) {
  // The mean square is 3, and 4 with epsilon.
  expect_answer({"rmsnorm", {{"rows", 1}, {"columns", 3}, {"epsilon", 1.0}}},
                {{"x", {1, -2, 2}}, {"weight", {4, 1, 3}}, {"y", {2, -1, 3}}});
  expect_answer({"softmax", {{"rows", 2}, {"columns", 2}}},
                {{"x", {0, std::log(3), 7, 7}}, {"y", {0.25, 0.75, 0.5, 0.5}}});
  expect_answer({"swiglu", {{"rows", 1}, {"columns", 1}}},
                {{"gate", {std::log(3)}}, {"up", {4}}, {"y", {3 * std::log(3)}}});
  // At position 1 the first pair makes a quarter turn, and the second a half.
  Tensors turned{{"x", {1, 2, 3, 4}},
                 {"positions", {1}},
                 {"cos", {1, 1, 0, -1}},
                 {"sin", {0, 0, 1, 0}},
                 {"y", {-3, -2, 1, -4}}};
  Value::Map rope{{"tokens", 1}, {"heads", 1}, {"head_dim", 4}, {"context", 2}};
  expect_answer({"rope", rope}, turned);
  rope.emplace_back("pairing", "adjacent");
  turned["y"] = {-2, 1, -3, -4};
  expect_answer({"rope", rope}, turned);
}

TEST(Transformer, RopesTablesFollowTheta) {
  const Checker checker("rope", {{"tokens", 1}, {"head_dim", 4}, {"context", 4}, {"theta", 100.0}});
  const Tensors inputs = checker.inputs(0);
  EXPECT_NEAR(inputs.at("cos")[6], std::cos(3), 1e-7);
  EXPECT_NEAR(inputs.at("sin")[7], std::sin(0.3), 1e-7);
  EXPECT_THAT(refusal("rope", {{"head_dim", 5}}), testing::StartsWith("head_dim "));
}

TEST(Transformer, ShapesAreNearTheSizeAskedFor) {
  for (const char* name : {"rmsnorm", "softmax", "swiglu", "rope"}) {
    const assay_workload& workload = workload_named(name);
    for (uint64_t elements = 16; elements < uint64_t{1} << 40U; elements *= 7) {
      const Checker checker(name, call(workload.shape, workload.data, elements).map());
      const auto made = static_cast<double>(element_count(*checker.problem().tensors[0]));
      EXPECT_NEAR(made / static_cast<double>(elements), 1, 0.15) << name << " " << elements;
    }
  }
}

TEST(Attention, WithPagesAndLengthsAgreesWithAnExampleOnPaper) {
  // With q = 0 the answer is the mean of the three keys' values: 8 and 16 in page 1, 3 in page 0.
  expect_answer({"attention",
                 {{"heads", 1},
                  {"head_dim", 1},
                  {"seq", 1},
                  {"kv_seq", 4},
                  {"min_kv_seq", 3},
                  {"page_size", 2}}},
                {{"q", {0}},
                 {"k", {1, 2, 3, 4}},
                 {"v", {3, 100, 8, 16}},
                 {"page_table", {1, 0}},
                 {"lengths", {3}},
                 {"o", {9}}},
                "o");
}

TEST(Attention, EveryPageIsUsedOnceAndOnlyTheKeysWithinTheLengthsCountAsWork) {
  const Checker checker("attention", {{"batch", 3},
                                      {"heads", 2},
                                      {"kv_heads", 1},
                                      {"head_dim", 4},
                                      {"seq", 1},
                                      {"kv_seq", 50},
                                      {"min_kv_seq", 10},
                                      {"page_size", 8}});
  EXPECT_EQ(checker.layout(),
            "q f32 3x1x2x4, k f32 21x8x1x4, v f32 21x8x1x4, page_table i32 3x7, lengths i32 3, "
            "o f32 3x1x2x4");
  EXPECT_EQ(checker.problem().flops, 4 * 2 * 4 * 90);
  EXPECT_EQ(checker.problem().read_bytes, 4 * (24 + 2 * 4 * 90));
  Numbers pages(21);
  std::iota(pages.begin(), pages.end(), 0);
  for (uint64_t seed = 1; seed < 9; ++seed) {
    const Tensors inputs = checker.inputs(1, seed);
    EXPECT_THAT(inputs.at("lengths"), testing::UnorderedElementsAre(10, 30, 50));
    EXPECT_THAT(inputs.at("page_table"), testing::UnorderedElementsAreArray(pages));
    EXPECT_THAT(inputs.at("page_table"), testing::Pointwise(testing::Ne(), pages));
  }
  EXPECT_THAT(refusal("attention", {{"min_kv_seq", 1025}}), testing::StartsWith("min_kv_seq "));
  EXPECT_THAT(refusal("attention", {{"min_kv_seq", 9}, {"causal", true}}),
              testing::StartsWith("min_kv_seq "));
}

}  // namespace
}  // namespace assay::test
