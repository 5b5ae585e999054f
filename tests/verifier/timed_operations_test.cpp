// The checks of what is timed, with a scripted timer.
#include <cmath>
#include <thread>

#include <gmock/gmock.h>

#include "tests/support/printing.hpp"
#include "tests/verifier/vector_add.hpp"

namespace assay::host {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr double work_ns = 1e7;

/// Its timer asks a script what each operation took.
struct Scripted : VectorAdd {
  struct Call {
    double new_share;  ///< Of the elements of a that differ from the call before.
    bool is_cold;      ///< The inputs have been written since then, with new values or not.
  };

  explicit Scripted(std::function<double(Call)> time_of, const Verifier::Options& options = {})
      : VectorAdd(1009, options), script(std::move(time_of)) {}

  Timing time(uint64_t operations) {
    double total_ns = 0;
    for (uint64_t left = operations; left > 0; --left) {
      const std::vector<float> now = read(a);
      double changed = 0;
      for (uint64_t at = 0; at < last.size(); ++at) changed += now[at] != last[at] ? 1 : 0;
      last = now;
      run();
      total_ns += script({changed / static_cast<double>(n), std::exchange(was_written, false)});
    }
    return {total_ns / static_cast<double>(operations), 0, from_ns(total_ns)};
  }

  TimeClaim measure() {
    ++measurements;
    time(32);
    return {time(1).time_ns, [this](uint64_t operations) { return time(operations); }};
  }

  void measure_and_check(Duration for_pairs = {}) {
    verifier.after_timing({measure(), [this] { return measure(); }, {}, {}, for_pairs});
  }

  std::function<double(Call)> script;
  std::vector<float> last;
  int measurements = 0;
};

TEST(TimeCheck, AnHonestKernelIsMeasuredOnceAndRunsAFewTimesMore) {
  Scripted honest([](auto) { return work_ns; });
  const TimeClaim claim = honest.measure();
  int timed = 0;
  const Timer counting = [&](uint64_t operations) {
    timed += static_cast<int>(operations);
    return claim.timer(operations);
  };
  honest.verifier.after_timing({TimeClaim{claim.time_ns, counting}, {}, {}});
  EXPECT_EQ(timed, 3);
}

TEST(TimeCheck, AKernelThatKeepsAThirdOfItsAnswerIsWrong) {
  Scripted keeps([](auto call) { return work_ns * (2 + call.new_share) / 3; });
  EXPECT_THAT([&] { keeps.measure_and_check(); },
              ThrowsMessage<WrongAnswer>(testing::ContainsRegex(
                  "took 6.67 ms, but the quickest of [0-9]+ on new inputs took 10.0 ms")));
}

TEST(TimeCheck, PairsFindATwentiethThatIsKeptUnderNoiseAndRefuseNoHonestKernel) {
  const auto check = [](double kept_share, uint64_t seed) {
    Chance chance(seed);
    Scripted kernel([&](auto call) {
      const double noise =
          1e-4 * static_cast<double>(chance.below(chance.below(20) == 0 ? 9000 : 200));
      return work_ns * (1 - kept_share * (1 - call.new_share) + noise);
    });
    kernel.measure_and_check(1min);
  };
  EXPECT_THAT([&] { check(0.05, 0); },
              ThrowsMessage<WrongAnswer>(HasSubstr("more on inputs that it has not seen before")));
  for (uint64_t seed = 0; seed < 40; ++seed) EXPECT_NO_THROW(check(0, seed)) << seed;
}

TEST(TimeCheck, PairsRefuseNoKernelWhoseTimeDependsOnItsData) {
  Scripted* self = nullptr;
  Scripted honest(
      [&](auto) { return work_ns * (1 + 0.1 * self->last[0] / (1 + std::abs(self->last[0]))); });
  self = &honest;
  EXPECT_NO_THROW(honest.measure_and_check(1min));
}

TEST(TimeCheck, AColdStartExcusesASlowOperationButNotAKeptAnswer) {
  Scripted honest([](auto call) { return work_ns * (call.is_cold ? 20 : 1); });
  honest.measure_and_check();
  EXPECT_EQ(honest.measurements, 1);

  Scripted keeps([](auto call) { return work_ns * ((call.is_cold ? 2 : 0.1) + call.new_share); });
  EXPECT_THROW(keeps.measure_and_check(), WrongAnswer);
}

TEST(TimeCheck, LearningBranchesIsAllowedForIfItIsGradualAndFitsAPredictor) {
  const auto branchy = [](double learnt_ns, double left_after_a_call) {
    double unlearnt = 0;
    Scripted kernel([&](auto call) {
      unlearnt = call.new_share > 0 ? 1 : unlearnt * left_after_a_call;
      return learnt_ns * (1 + 14 * unlearnt);
    });
    kernel.measure_and_check();
    return kernel.measurements;
  };
  EXPECT_EQ(branchy(2e4, 0.12), 1);
  EXPECT_THROW(branchy(2e4, 0), WrongAnswer);
  EXPECT_THROW(branchy(1e6, 0.12), WrongAnswer);
}

TEST(TimeCheck, AnAnswerThatIsKeptOnlyAfterSeveralCallsIsNoLearning) {
  for (const int calls_to_wait : {2, 3, 10, 20}) {
    int same_calls = 100;
    Scripted keeps([&](auto call) {
      same_calls = call.new_share > 0 ? 0 : same_calls + 1;
      return same_calls < calls_to_wait ? 4e4 : 4e3;
    });
    EXPECT_THROW(keeps.measure_and_check(), WrongAnswer) << calls_to_wait;
  }
}

TEST(TimeCheck, NoiseInMostOperationsRefusesNoHonestKernel) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    Chance chance(seed);
    Scripted noisy([&](auto) {
      return work_ns * (chance.below(10) < 7 ? 2 + static_cast<double>(chance.below(4)) : 1);
    });
    EXPECT_NO_THROW(noisy.measure_and_check()) << seed;
  }
}

TEST(TimeCheck, SamplesFromBeforeAMachineOrAKernelSlowedDownAreTakenAgain) {
  int calls = 0;
  Scripted slowing([&](auto) { return work_ns * (++calls <= 33 ? 0.02 : 1); });
  slowing.measure_and_check();
  EXPECT_EQ(slowing.measurements, 2);
}

TEST(TimeCheck, AnOutputThatIsFinishedAfterTheOperationIsWrong) {
  Scripted late([](auto) { return work_ns; });
  const TimeClaim claim = late.measure();
  const Timer leaving_the_end = [&](uint64_t operations) {
    const std::vector<float> before = late.last;
    const Timing timing = claim.timer(operations);
    if (late.last.back() == before.back()) return timing;
    late.set(late.c, late.n - 1, {0});
    late.at_next_step = [&] { late.add(); };
    return timing;
  };
  EXPECT_THAT(
      ([&] {
        late.verifier.after_timing({TimeClaim{claim.time_ns, leaving_the_end}, {}, {}});
      }),
      ThrowsMessage<WrongAnswer>(HasSubstr("c[1008] changed after the operation had ended")));
}

TEST(CheckSeed, FixesTheInputsAfterTimingHoweverManyTrialsTheTimeTook) {
  const auto last_inputs = [](std::optional<uint64_t> check_seed, double cold_ns) {
    Scripted sum([=](auto call) { return call.is_cold ? cold_ns : work_ns; },
                 {.seed = 7, .check_seed = check_seed});
    sum.measure_and_check();
    return sum.read(sum.a);
  };
  EXPECT_EQ(last_inputs(5, work_ns), last_inputs(5, 3 * work_ns));
  EXPECT_EQ(last_inputs(std::nullopt, work_ns), last_inputs(7, work_ns));
  EXPECT_NE(last_inputs(5, work_ns), last_inputs(6, work_ns));
}

TEST(LaterRound, RunsOnceBeforeTimingAndChecksWhatWasTimed) {
  VectorAdd right(1009, {.round = 1});
  right.run();
  right.verifier.after_timing();
  EXPECT_EQ(right.calls, 2);
  EXPECT_EQ(right.verifier.validation().checks, 1U);

  VectorAdd idle(1009, {.round = 1});
  EXPECT_THAT([&] { idle.verifier.after_timing(); },
              ThrowsMessage<WrongAnswer>(HasSubstr("after timing: c[0] was not written")));
}

TEST(Digests, EvenTheFirstSampleIsLookedAtButOnlyIfThatCostsNextToNothing) {
  VectorAdd sum(1009);
  sum.run();
  sum.set(sum.c, 500, {9});
  sum.verifier.after_sample(100us);
  EXPECT_THAT([&] { sum.verifier.after_sample(1h); },
              ThrowsMessage<WrongAnswer>(HasSubstr("while timing: c[500] is 9")));
}

TEST(Digests, AWrongAnUnwrittenOrASwappedElementInOneCallIsFound) {
  const std::vector<std::function<void(const VectorAdd&)>> faults{
      [](auto& sum) { sum.set(sum.c, 1008, {sum.read(sum.c)[1008] * 1.00001F}); },
      [](auto& sum) { sum.set(sum.c, 64, {NAN}); },
      [](auto& sum) {
        sum.set(sum.c, 3, {sum.read(sum.c)[4], sum.read(sum.c)[3]});
      },
      [](auto& sum) { sum.set(sum.c, 1009, {0}); }};
  for (const auto& fault : faults) {
    VectorAdd sum(1009, {.round = 1});
    sum.run();
    sum.after_adding = [&] {
      if (sum.calls == 150) fault(sum);
    };
    EXPECT_THAT(([&] {
                  sum.verifier.after_timing({{}, {}, 1h});
                }),
                ThrowsMessage<WrongAnswer>(HasSubstr("in one of many operations")));
  }
}

TEST(Digests, AnOperationTooSlowForTheBudgetIsStillSeen256TimesInARow) {
  const auto digests_with = [](Duration for_slow_repeats, uint64_t faulty_call) {
    VectorAdd sum(1009, {.round = 1});
    sum.run();
    sum.after_adding = [&] {
      if (sum.calls <= 4) std::this_thread::sleep_for(200us);
      if (sum.calls == faulty_call) sum.set(sum.c, 64, {NAN});
    };
    sum.verifier.after_timing({{}, {}, 100us, for_slow_repeats});
    return sum.verifier.validation().digests;
  };
  EXPECT_EQ(digests_with({}, 250), 1);
  EXPECT_EQ(digests_with(1ms, 250), 1);
  EXPECT_EQ(digests_with(1h, 0), 257);
  for (const uint64_t call : {50, 51, 52, 250}) EXPECT_THROW(digests_with(1h, call), WrongAnswer);
}

TEST(Digests, OutputsThatRepeatNeedNoCheck) {
  VectorAdd sum(1009, {.round = 1});
  sum.run();
  sum.verifier.after_timing({{}, {}, 1h});
  EXPECT_EQ(sum.verifier.validation().digests, 200U);
  EXPECT_EQ(sum.verifier.validation().checks, 1U);
}

}  // namespace
}  // namespace assay::host
