// The gate's and compare's statistics, on simulated machines.
#include "host/analysis/judging.hpp"

#include <cmath>
#include <numbers>

#include <gmock/gmock.h>

#include "host/analysis/matching.hpp"
#include "host/gate/alternation.hpp"
#include "host/measure/chance.hpp"

namespace assay::host {
namespace {

using testing::HasSubstr;

constexpr size_t case_count = 20;
constexpr double threshold = 0.05;

class RunNoise {
 public:
  explicit RunNoise(uint64_t seed) : chance_(seed) {}

  double uniform() { return (static_cast<double>(chance_.below(1U << 30U)) + 0.5) / (1U << 30U); }
  double normal() {
    return std::sqrt(-2 * std::log(uniform())) * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  Chance chance_;
};

/// Its speed drifts, and has a slow level that lasts for many processes. Each process has an offset
/// of its own, and one in ten meets a stall with a heavy tail.
class NoisyMachine {
 public:
  explicit NoisyMachine(uint64_t seed) : noise_(seed) {}

  double ratio_of_a_pair(double truth) {
    const bool new_is_first = noise_.uniform() < 0.5;
    const double first = next_process();
    const double second = next_process();
    return truth * (new_is_first ? first / second : second / first);
  }

 private:
  double next_process() {
    drift_ += 0.005 * noise_.normal();
    if (noise_.uniform() < 0.03) is_slow_ = !is_slow_;
    const double stall = noise_.uniform() < 0.1 ? std::pow(noise_.uniform(), -0.5) : 1;
    return std::exp(drift_ + 0.04 * noise_.normal()) * (is_slow_ ? 1.3 : 1) * stall;
  }

  RunNoise noise_;
  double drift_ = 0;
  bool is_slow_ = false;
};

struct Tally {
  int tries = 0;
  int failures = 0;
  int first_is_caught = 0;
  int all_are_covered = 0;
};

/// The first case's true ratio is `truth`, and the others' 1.
template <class Judge>
Tally tally_of(int tries, double truth, const Judge& judge) {
  Tally tally{tries};
  for (int seed = 0; seed < tries; ++seed) {
    const std::vector<Judgement> found = judge(derive_seed(static_cast<uint64_t>(seed), 0), truth);
    bool is_covered = true;
    for (size_t index = 0; index < case_count; ++index) {
      const Interval interval = found.at(index).interval.value_or(Interval{});
      const double own = index == 0 ? truth : 1;
      is_covered = is_covered && interval.low <= own && own <= interval.high;
    }
    tally.failures += std::ranges::count(found, Change::slower, &Judgement::change) > 0 ? 1 : 0;
    tally.first_is_caught += found[0].change == Change::slower ? 1 : 0;
    tally.all_are_covered += is_covered ? 1 : 0;
  }
  return tally;
}

template <class Judge>
void expect_trustworthy(const Judge& judge) {
  const Tally same = tally_of(1000, 1, judge);
  const Tally slowed = tally_of(1000, 1.15, judge);
  std::printf("of 1000: %d false alarms, %d caught, %d and %d with every interval right\n",
              same.failures, slowed.first_is_caught, same.all_are_covered, slowed.all_are_covered);
  EXPECT_LE(same.failures, same.tries / 50);
  EXPECT_GE(slowed.first_is_caught, slowed.tries * 19 / 20);
  EXPECT_GE(same.all_are_covered, same.tries * 93 / 100);
  EXPECT_GE(slowed.all_are_covered, slowed.tries * 93 / 100);
}

TEST(Gate, RarelyCriesWolfAndCatchesFifteenPercentOnANoisyMachine) {
  expect_trustworthy([](uint64_t seed, double truth) {
    NoisyMachine machine(seed);
    size_t pairs = 0;
    const auto measure = [&](size_t index) {
      ++pairs;
      return machine.ratio_of_a_pair(index == 0 ? truth : 1);
    };
    return alternate(case_count, threshold, measure, [&] { return pairs < 80 * case_count; });
  });
}

TEST(Compare, DoesAsWellWithTenRoundsOfTwoPercentNoise) {
  expect_trustworthy([](uint64_t seed, double truth) {
    RunNoise noise(seed);
    const auto rounds_of = [&](double time_ns) {
      std::vector<double> rounds(10);
      for (double& each : rounds) each = time_ns * (1 + 0.02 * noise.normal());
      return rounds;
    };
    std::vector<Judgement> found;
    for (size_t index = 0; index < case_count; ++index) {
      const auto before = rounds_of(100);
      found.push_back(judge_separate(before, rounds_of(index == 0 ? 100 * truth : 100), threshold,
                                     total_risk / case_count));
    }
    return found;
  });
}

TEST(Gate, StopsWithACaseAsSoonAsItIsSureOrGoesWrong) {
  std::vector<int> pairs(4);
  const auto measure = [&](size_t index) -> std::optional<double> {
    const int number = ++pairs[index];
    if (index == 2 && number == 3) return std::nullopt;
    return index == 3 ? (number % 2 == 0 ? 1.2 : 0.9) : 1 + 0.5 * static_cast<double>(index);
  };
  const auto found = alternate(4, threshold, measure, [&] { return pairs[3] < 50; });
  EXPECT_THAT(pairs, testing::ElementsAre(12, 12, 3, 50));
  EXPECT_EQ(found[0].change, Change::same);
  EXPECT_EQ(found[1].change, Change::slower);
  EXPECT_EQ(found[3].change, Change::unsure);
}

TEST(Gate, WithNoTimeMeasuresEachCaseOnceAndCallsOnlyAGrossChange) {
  const auto found = alternate(
      2, threshold, [](size_t index) { return index == 0 ? 3.0 : 1.9; }, [] { return false; });
  EXPECT_EQ(found[0].change, Change::slower);
  EXPECT_EQ(found[1].change, Change::unsure);
  EXPECT_EQ(found[1].ratio, 1.9);
  EXPECT_THAT(found[1].message, HasSubstr("--budget"));
}

Judgement judged(const std::vector<double>& before, const std::vector<double>& after) {
  return judge_separate(before, after, threshold, total_risk);
}

TEST(Compare, GivesWelchsIntervalOfTheLogarithms) {
  // Each side's logarithms are -0.1, 0 and 0.1 about its centre, so it has 4 degrees of freedom.
  const double step = std::exp(0.1);
  const Judgement found = judged({100 / step, 100, 100 * step}, {200 / step, 200, 200 * step});
  EXPECT_NEAR(found.ratio.value_or(0), 2, 1e-12);
  EXPECT_NEAR(found.interval.value_or(Interval{}).high,
              2 * std::exp(2.776445 * std::sqrt(0.02 / 3)), 1e-6);
  EXPECT_EQ(found.change, Change::slower);
}

TEST(Compare, CallsASmallSureChangeTheSameAndSaysWhatWouldSettleADoubtfulOne) {
  EXPECT_EQ(judged({100, 100.1, 99.9}, {103, 103.1, 102.9}).change, Change::same);
  EXPECT_EQ(judged({100, 100.1, 99.9}, {90, 90.1, 89.9}).change, Change::faster);
  const Judgement doubtful = judged({100, 110, 90}, {110, 121, 99});
  EXPECT_EQ(doubtful.change, Change::unsure);
  EXPECT_EQ(doubtful.message, "about 11 rounds a side would settle it");
}

TEST(Compare, GoesByTheQuickestRoundsWhereANeighbourDisturbedOthers) {
  using Times = std::vector<double>;
  const Times usual{100, 180, 101, 103, 150, 102};
  const Times slowed{131, 130, 220, 133, 190, 135};
  const Times steady(6, 50);
  const auto change = [&](const Times& before, const Times& after, const Times& new_references) {
    const DriftEvidence evidence{steady, new_references, before, after};
    return judge_separate(before, after, threshold, total_risk, evidence).change;
  };
  EXPECT_EQ(change(usual, slowed, steady), Change::slower);
  EXPECT_EQ(change(slowed, usual, steady), Change::faster);
  EXPECT_EQ(change(usual, slowed, Times(6, 65)), Change::unsure) << "the machine slowed as much";
  EXPECT_EQ(change({70, 180, 130, 131, 150, 132}, slowed, steady), Change::unsure)
      << "one was lucky";
  EXPECT_EQ(
      judge_separate(usual, slowed, threshold, total_risk, {steady, steady, usual, usual}).change,
      Change::unsure)
      << "some samples were as quick as before";
  EXPECT_EQ(judged(usual, slowed).change, Change::unsure) << "drift cannot be seen";
}

TEST(Compare, SetsRoundsAgainstThoseThatMetTheMachineAtTheSameSpeed) {
  using Times = std::vector<double>;
  const Times before{100, 100.4, 99.6, 100.2, 160, 160.5};
  const Times old_references{50, 50, 50, 50, 70, 70};
  const auto judge = [&](Times after, double factor, const Times& references) {
    for (double& time : after) time *= factor;
    return judge_separate(before, after, threshold, total_risk,
                          {old_references, references, before, after});
  };
  const Times mostly_slow{160, 159.5, 160.5, 161, 100.3, 99.8};
  const Times references{70, 70, 70, 70, 50, 50};
  EXPECT_EQ(judge(mostly_slow, 1, references).change, Change::same);
  EXPECT_EQ(judge(mostly_slow, 0.85, references).change, Change::faster);
  const Judgement slower = judge(mostly_slow, 1.3, references);
  EXPECT_EQ(slower.change, Change::slower);
  EXPECT_NEAR(slower.ratio.value_or(0), 1.3, 0.002);
  EXPECT_THAT(slower.message, HasSubstr("at the same speed"));
  EXPECT_EQ(judge(mostly_slow, 1.3, Times(6, 90)).change, Change::unsure) << "no speed in common";
}

TEST(Compare, WithOneRoundCallsOnlyAGrossChange) {
  EXPECT_EQ(judged({100}, {190, 190, 190}).change, Change::unsure);
  EXPECT_EQ(judged({100}, {100}).change, Change::unsure);
  EXPECT_EQ(judged({100}, {210}).change, Change::slower);
  EXPECT_EQ(judged({100}, {45}).change, Change::faster);
  EXPECT_FALSE(judged({100}, {210}).interval);
  EXPECT_EQ(judge_separate(std::array{100.0, 130.0}, std::array{1000.0, 1010.0}, threshold,
                           total_risk / case_count)
                .change,
            Change::slower);
}

TEST(Matching, PassesOverKnobsOnlyWhereEachSideHasOneCase) {
  Words found;
  const auto name = [](std::optional<size_t> place) {
    return place ? std::to_string(*place) : "-";
  };
  for (const Match& each : match({{"a1", "a"}, {"b1", "b"}, {"b2", "b"}, {"c1", "c"}},
                                 {{"a2", "a"}, {"b2", "b"}, {"c2", "c"}, {"c3", "c"}})) {
    found.push_back(name(each.before) + name(each.after));
  }
  EXPECT_THAT(found, testing::ElementsAre("00", "21", "-2", "-3", "1-", "3-"));
}

}  // namespace
}  // namespace assay::host
