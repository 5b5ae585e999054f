// transfer, launch, peak and latency.
#include <set>

#include <assay/floating.hpp>
#include <assay/tensor.hpp>

#include "checker.hpp"
#include "tests/support/rig.hpp"

namespace assay::test {
namespace {

using testing::EndsWith;
using testing::StartsWith;

TEST(Transfer, PutsItsTensorsWhereTheDirectionSays) {
  const auto places = [](const Value::Map& params) {
    const Checker checker("transfer", params);
    const assay_tensor* const* tensors = checker.problem().tensors;
    return std::array{tensors[0]->place, tensors[1]->place, tensors[1]->peer};
  };
  using testing::ElementsAre;
  EXPECT_THAT(places({}), ElementsAre(ASSAY_PLACE_PINNED, ASSAY_PLACE_DEVICE, 0));
  EXPECT_THAT(places({{"direction", "d2h"}, {"memory", "pageable"}}),
              ElementsAre(ASSAY_PLACE_DEVICE, ASSAY_PLACE_PAGEABLE, 0));
  EXPECT_THAT(places({{"direction", "d2d"}}),
              ElementsAre(ASSAY_PLACE_DEVICE, ASSAY_PLACE_DEVICE, 0));
  EXPECT_THAT(places({{"direction", "peer"}, {"peer", 3}}),
              ElementsAre(ASSAY_PLACE_DEVICE, ASSAY_PLACE_PEER, 3));
  EXPECT_THAT(refusal("transfer", {{"peer", 1}}), StartsWith("peer "));
}

TEST(Transfer, CountsEachByteOnceAndFindsOneThatIsWrong) {
  const Checker checker("transfer", {{"bytes", 200003}});
  EXPECT_EQ(checker.problem().read_bytes + checker.problem().write_bytes, 200003);
  Tensors t = checker.inputs(0);
  EXPECT_EQ(std::set(t["from"].begin(), t["from"].begin() + 5000).size(), 256);
  t["to"] = t["from"];
  EXPECT_EQ(checker.check(t), "passed: every element");
  t["to"].back() = 255 - t["to"].back();
  EXPECT_THAT(checker.check(t),
              AllOf(StartsWith("wrong: to[200002]"), EndsWith("1 of 200003 is off")));
}

TEST(Launch, HasNothingToCheckAndNoRoofline) {
  const Checker checker("launch", {});
  EXPECT_EQ(checker.layout(), "");
  EXPECT_EQ(checker.problem().check, nullptr);
  EXPECT_EQ(checker.problem().ceiling, ASSAY_CEILING_APART);
}

/// Rounds the product and the sum apart, as a device without FMA does.
Kernel chains(uint64_t steps, const char* dtype) {
  return [steps, type = dtype_named(dtype)](Tensors& t) {
    const Numbers& coefficients = t["coefficients"];
    for (double& v : t["y"] = t["x"]) {
      for (uint64_t step = 0; step < steps; ++step) {
        v = rounded(type, rounded(type, v * coefficients[0]) + coefficients[1]);
      }
    }
  };
}

TEST(Peak, PassesOnlyTheRightNumberOfStepsInTheRightType) {
  for (const char* dtype : {"f32", "f64", "f16", "bf16"}) {
    const Checker checker("peak", {{"n", 31}, {"dtype", dtype}});
    const uint64_t steps = checker.params()["steps"].count();
    EXPECT_EQ(checker.problem().flops, 2 * 31 * steps);
    EXPECT_THAT(checker.check_kernel(chains(steps, dtype)), passes()) << dtype;
    EXPECT_THAT(checker.check_kernel(chains(steps - 2, dtype)), fails()) << dtype;
    EXPECT_THAT(checker.check_kernel(chains(steps + 2, dtype)), fails()) << dtype;
    const Checker odd("peak", {{"n", 31}, {"dtype", dtype}, {"steps", 7}});
    EXPECT_THAT(odd.check_kernel(chains(7, dtype)), passes()) << dtype;
  }
  EXPECT_THAT(Checker("peak", {{"n", 31}, {"dtype", "f64"}}).check_kernel(chains(2048, "f32")),
              fails());
  EXPECT_THAT(Checker("peak", {{"n", 31}}).check_kernel(chains(2048, "f16")), fails());
}

TEST(Peak, TakesItsSizeFromTheDeviceAndRefusesStepsThatItCannotCount) {
  EXPECT_EQ(Checker("peak", {}).problem().flops, uint64_t{2} * 2 << 28U);
  EXPECT_EQ(with_defaults("peak", {}, Value::Map{{"kind", "gpu"}})["n"].count(), 64 * 131072);
  EXPECT_THAT(refusal("peak", {{"dtype", "bf16"}, {"steps", 257}}), StartsWith("steps "));
}

/// Multiplies `depth` of the 32 terms, with a rounded to that many digits.
Kernel matrix_chains(uint64_t steps, size_t depth = 32, int digits = 53) {
  return [=](Tensors& t) {
    Numbers& y = t["y"] = t["x"];
    const Numbers& a = t["a"];
    const Numbers& b = t["b"];
    for (size_t at = 0; at < y.size(); ++at) {
      for (size_t k = 0; k < depth; ++k) {
        y[at] += static_cast<double>(steps) * narrowed(a[at / 16 % 16 * 32 + k], digits) *
                 b[k * 16 + at % 16];
      }
    }
  };
}

TEST(Peak, OnMatrixUnitsPassesOnlyEveryTermOfEveryStepInTheRightType) {
  for (const auto& [dtype, fewer_digits] :
       {std::pair{"f64", 24}, {"f32", 11}, {"tf32", 8}, {"f16", 8}, {"bf16", 4}}) {
    SCOPED_TRACE(dtype);
    const Checker checker("peak", {{"unit", "matrix"}, {"dtype", dtype}, {"n", 3}});
    const uint64_t steps = checker.params()["steps"].count();
    EXPECT_EQ(checker.problem().flops, 2 * 16 * 16 * 32 * 3 * steps);
    EXPECT_THAT(checker.check_kernel(matrix_chains(steps)), passes());
    EXPECT_THAT(checker.check_kernel(matrix_chains(steps - 1)), fails());
    EXPECT_THAT(checker.check_kernel(matrix_chains(steps, 31)), fails());
    EXPECT_THAT(checker.check_kernel(matrix_chains(steps, 32, fewer_digits)), fails());
  }
}

TEST(Peak, OnMatrixUnitsHasAnswersThatF32HoldsAtTheMostSteps) {
  const Checker checker("peak", {{"unit", "matrix"}, {"dtype", "f16"}, {"n", 3}, {"steps", 16384}});
  for (const uint64_t pattern : {0, 1}) {
    Tensors t = checker.inputs(pattern);
    matrix_chains(16384)(t);
    for (const double y : t["y"]) ASSERT_EQ(y, rounded(ASSAY_F32, y));
  }
  EXPECT_THAT(refusal("peak", {{"unit", "matrix"}, {"steps", 16385}}), StartsWith("steps "));
}

TEST(Peak, InTf32IsForMatrixUnitsAloneAndIsNoCeilingForF32) {
  const Checker checker("peak", {{"dtype", "tf32"}, {"n", 3}});
  EXPECT_EQ(checker.layout(), "x f32 3x16x16, a f32 16x32, b f32 32x16, y f32 3x16x16");
  EXPECT_EQ(checker.problem().arithmetic, ASSAY_TF32);
  EXPECT_THAT(refusal("peak", {{"dtype", "tf32"}, {"unit", "vector"}}), StartsWith("unit "));
}

TEST(Latency, LinksMakeOneCycleWithNoSteadyStride) {
  for (const size_t nodes : {1, 2, 1024, 1031}) {
    const Numbers next = Checker("latency", {{"bytes", nodes * 64}}).inputs(0)["next"];
    std::set<double> visited;
    std::set<double> strides;
    for (double at = 0; visited.insert(at).second; at = next.at(static_cast<size_t>(at))) {
      strides.insert(next.at(static_cast<size_t>(at)) - at);
    }
    EXPECT_EQ(visited.size(), nodes);
    EXPECT_GE(strides.size(), nodes / 4);
  }
}

TEST(Latency, AgreesWithAWalkOnPaper) {
  const auto verdict = [](const Numbers& y) {
    return Checker("latency", {{"bytes", 16}, {"stride", 4}, {"loads", 3}})
        .check({{"next", {2, 0, 3, 1}}, {"y", y}});
  };
  EXPECT_THAT(verdict({2, 0}), passes());
  EXPECT_THAT(verdict({2, 1}), StartsWith("wrong: y[1] is 1, expected exactly 0"));
  EXPECT_THAT(verdict({4, 0}), StartsWith("wrong: y[0] is 4"));
}

TEST(Latency, FailsAKernelThatKeepsToOneStretch) {
  const Value::Map params{{"bytes", 16}, {"stride", 4}, {"loads", 1}};
  const Checker stuck("latency", params);
  const Checker moving("latency", params);
  const Numbers next{2, 0, 3, 1};
  std::string verdict;
  for (const Numbers& y : {Numbers{0, 2}, {0, 2}, {2, 3}}) {
    EXPECT_THAT(moving.check({{"next", next}, {"y", y}}), passes());
    verdict = stuck.check({{"next", next}, {"y", {0, 2}}});
  }
  EXPECT_THAT(verdict, StartsWith("wrong: y[0] is 0 after every operation"));
}

TEST(Latency, ReportsTheTimeOfOneLoad) {
  const Checker checker("latency", {{"loads", 1000}});
  EXPECT_EQ(call(checker.problem().metrics, checker.problem().state, 80000.0)["load_ns"].real(),
            80);
  EXPECT_THAT(refusal("latency", {{"stride", 6}}), StartsWith("stride "));
  EXPECT_THAT(refusal("latency", {{"bytes", 32}}), StartsWith("bytes "));
}

TEST(Shape, GivesAValidProblemWhoseLargestTensorIsNearTheSizeAskedFor) {
  for (const char* name : {"vector_add", "bandwidth", "elementwise", "reduction", "gemm", "conv2d",
                           "attention", "peak"}) {
    const assay_workload& workload = workload_named(name);
    const auto largest_for = [&](uint64_t elements) {
      const Checker checker(name, call(workload.shape, workload.data, elements).map());
      uint64_t largest = 0;
      for (const Tensor* tensor : listed(checker.problem().tensors)) {
        largest = std::max(largest, element_count(*tensor));
      }
      return static_cast<double>(largest);
    };
    const uint64_t fewest = name == std::string_view("peak") ? 2 : 1;  // It has two coefficients.
    for (uint64_t elements = fewest; elements < uint64_t{1} << 40U; elements += elements / 3 + 1) {
      const auto wanted = static_cast<double>(elements);
      EXPECT_NEAR(largest_for(elements) / wanted, 1, elements < 1000 ? 0.5 : 0.15)
          << name << " " << elements;
    }
    EXPECT_GT(largest_for(UINT64_MAX), 1e12) << name;
  }
}

}  // namespace
}  // namespace assay::test
