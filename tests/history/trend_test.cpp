// The verdicts on simulated series. docs/history.md has the rates that these tests print.
#include "host/history/trend.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "host/measure/chance.hpp"

namespace assay::host {
namespace {

using testing::HasSubstr;

class Trends : public testing::Test {
 protected:
  using Shape = std::function<double(size_t run)>;

  double uniform() { return (static_cast<double>(chance.below(1U << 30U)) + 0.5) / (1U << 30U); }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  std::vector<double> noisy(const Shape& shape, double noise = 0.02, size_t runs = 100) {
    std::vector<double> times(runs);
    for (size_t run = 0; run < runs; ++run) times[run] = 1000 * shape(run) * (1 + noise * normal());
    return times;
  }

  static Shape step(size_t at, double ratio) {
    return [=](size_t run) { return run < at ? 1 : ratio; };
  }

  static TrendJudgement judge(const std::vector<double>& times, std::vector<double> references = {},
                              size_t cases = 1) {
    references.resize(times.size());
    return judge_trend(times, references, 0.03, risk_for_each(cases));
  }

  static double percent_of(const std::string& what, const std::function<bool()>& trial) {
    constexpr int trials = 4000;
    int count = 0;
    for (int each = 0; each < trials; ++each) count += trial() ? 1 : 0;
    fmt::print("{}: {:.1f}%\n", what, 100.0 * count / trials);
    return 100.0 * count / trials;
  }

  double percent_found(size_t first, size_t last, size_t cases = 1) {
    return percent_of(fmt::format("5% step after {} to {} runs, {} cases", first, last, cases),
                      [&] {
                        const size_t at = first + chance.below(last - first + 1);
                        const TrendJudgement found = judge(noisy(step(at, 1.05)), {}, cases);
                        return found.trend == Trend::slower &&
                               std::ranges::any_of(found.steps, [&](const TrendStep& each) {
                                 return each.change.at + 2 >= at && each.change.at <= at + 2;
                               });
                      });
  }

  Chance chance{22};
  Shape flat = step(0, 1);
};

TEST_F(Trends, AStepOfFivePercentIsFoundWithinTwoRuns) {
  EXPECT_GE(percent_found(5, 95), 95);
  EXPECT_GE(percent_found(10, 90, 100), 95);
  EXPECT_GE(percent_found(1, 99), 90);
  EXPECT_GE(percent_found(95, 95), 75);
  EXPECT_GE(percent_found(97, 97), 40);
}

TEST_F(Trends, NoiseSeldomHasAStep) {
  for (const size_t runs : {5, 10, 30, 100}) {
    EXPECT_LE(percent_of(fmt::format("false step in {} runs", runs),
                         [&] { return !judge(noisy(flat, 0.02, runs)).steps.empty(); }),
              1);
  }
  EXPECT_LE(percent_of("not steady", [&] { return judge(noisy(flat)).trend != Trend::steady; }), 2);
}

TEST_F(Trends, NorHasNoiseWithOutliersOrWithMemory) {
  const Shape spiky = [&](size_t) { return uniform() < 0.03 ? 1.05 + 0.45 * uniform() : 1; };
  EXPECT_LE(percent_of("slower, with outliers",
                       [&] { return judge(noisy(spiky)).trend == Trend::slower; }),
            1);
  double error = 0;
  const Shape wandering = [&](size_t) {
    error = 0.5 * error + std::sqrt(0.75) * normal();
    return 1 + 0.02 * error;
  };
  EXPECT_LE(percent_of("slower, with correlation",
                       [&] { return judge(noisy(wandering, 0)).trend == Trend::slower; }),
            1);
}

TEST_F(Trends, ARampIsDriftAndNoStep) {
  const Shape ramp = [](size_t run) { return 1 + 0.001 * static_cast<double>(run); };
  EXPECT_GE(percent_of("10% drift", [&] { return judge(noisy(ramp)).trend == Trend::drifting; }),
            95);
  const auto both = judge(noisy([&](size_t run) { return ramp(run) * step(50, 1.2)(run); }, 0.005));
  EXPECT_EQ(both.trend, Trend::slower);
  ASSERT_EQ(both.steps.size(), 1);
  EXPECT_NEAR(std::exp(both.steps[0].change.size()), 1.2, 0.01);
  EXPECT_NEAR(both.drift, 1.1, 0.02);
}

TEST_F(Trends, AStepHoldsUntilTheTimeComesBack) {
  const auto twice = [&](double first, double second) {
    return judge(noisy([&](size_t run) { return run < 30 ? 1 : run < 60 ? first : second; }, 0.01));
  };
  EXPECT_EQ(twice(1.2, 1).steps.size(), 2);
  EXPECT_EQ(twice(1.2, 1).trend, Trend::steady);
  EXPECT_FALSE(twice(1.2, 1).steps.at(0).holds);
  EXPECT_EQ(twice(1.2, 1.1).trend, Trend::slower);
  EXPECT_EQ(twice(0.8, 0.9).trend, Trend::slower);
  EXPECT_EQ(twice(0.9, 0.8).trend, Trend::faster);
}

TEST_F(Trends, AnOutlierJustAfterAStepIsNoSecondStep) {
  for (const size_t outlier : {11, 12, 13}) {
    auto times = noisy(step(10, 3), 0.01, 17);
    times[outlier] = 1800;
    const auto found = judge(times);
    ASSERT_EQ(found.steps.size(), 1) << outlier;
    EXPECT_EQ(found.steps[0].change.at, 10);
    EXPECT_NEAR(std::exp(found.steps[0].change.size()), 3, 0.1);
  }
}

TEST_F(Trends, WhatTheRunsCannotTellIsNotSteady) {
  EXPECT_EQ(judge({1000, 1001, 999, 1000}).trend, Trend::added);
  EXPECT_EQ(judge({1000, 2000}).trend, Trend::unsure);
  EXPECT_THAT(judge(noisy(flat, 0.15, 10)).message, HasSubstr("could hide a step"));
  EXPECT_THAT(judge(noisy(step(99, 1.3))).message, HasSubstr("the newest run alone"));
  EXPECT_THAT(judge(noisy(step(1, 1.3))).message, HasSubstr("slower than the first"));
  EXPECT_EQ(judge(noisy(step(98, 1.3))).trend, Trend::slower);
  EXPECT_EQ(judge(noisy(flat, 0, 5)).trend, Trend::steady);
  EXPECT_EQ(judge(noisy(step(3, 1.04), 0, 5)).trend, Trend::slower);
}

TEST_F(Trends, AStepThatTheReferenceKernelSharesIsUnsure) {
  const auto times = noisy(step(50, 1.2));
  const auto shared = judge(times, noisy(step(50, 1.15), 0.01));
  EXPECT_EQ(shared.trend, Trend::unsure);
  EXPECT_NEAR(shared.steps.at(0).machine_ratio.value_or(0), 1.15, 0.01);
  EXPECT_EQ(judge(times, noisy(flat, 0.01)).trend, Trend::slower);
  EXPECT_EQ(judge(times, noisy(step(50, 0.8), 0.01)).trend, Trend::slower);
  EXPECT_EQ(judge(noisy(step(50, 2)), noisy(step(50, 1.15), 0.01)).trend, Trend::slower);
}

TEST_F(Trends, AMachineThatSwitchesSpeedsNeitherMakesNorHidesAStep) {
  const auto on_machine = [&](const Shape& code, const Shape& wear) {
    bool is_busy = false;
    const auto references = noisy(
        [&](size_t run) {
          is_busy = is_busy != (uniform() < 0.2);
          return wear(run) * (is_busy ? 1.3 : 1);
        },
        0);
    const auto times =
        noisy([&](size_t run) { return code(run) * std::pow(references[run] / 1000, 1.5); });
    return judge(times, noisy([&](size_t run) { return references[run] / 1000; }, 0.005)).trend;
  };
  EXPECT_LE(
      percent_of("slower, at two speeds", [&] { return on_machine(flat, flat) == Trend::slower; }),
      1);
  EXPECT_GE(percent_of("5% step, at two speeds",
                       [&] { return on_machine(step(50, 1.05), flat) == Trend::slower; }),
            95);
  EXPECT_GE(
      percent_of("steady, at two speeds", [&] { return on_machine(flat, flat) == Trend::steady; }),
      95);
  EXPECT_EQ(on_machine(flat, step(80, 2)), Trend::unsure);
}

}  // namespace
}  // namespace assay::host
