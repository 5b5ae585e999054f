#include "host/tune/search.hpp"

#include <bit>
#include <cmath>
#include <deque>

#include <gmock/gmock.h>

#include "host/measure/sampling.hpp"
#include "host/plan/grid.hpp"
#include "host/tune/finals.hpp"
#include "host/tune/options.hpp"

namespace assay::host {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

/// Each knob takes the numbers from 0.
KnobSpace space_of(size_t knobs, int values) {
  KnobSpace space;
  for (char name = 'a'; space.knobs.size() < knobs; ++name) {
    Knob& knob = space.knobs.emplace_back(Knob{std::string(1, name), {}});
    for (int value = 0; value < values; ++value) knob.values.emplace_back(value);
  }
  return space;
}

bool any_setting(const Value& /*setting*/) { return true; }

/// 100 at its best, where each knob is 3; with a cliff, and a part that gives no time.
double landscape(const Value& setting) {
  if (setting["a"] == 1 && setting["b"].integer() > 2) return INFINITY;
  double time_ns = 100;
  for (const auto& [name, value] : setting.map()) time_ns *= 1 + 0.08 * std::abs(value.real() - 3);
  return setting["a"].integer() * setting["b"].integer() > 12 ? 3 * time_ns : time_ns;
}

double best_found(Search search, int tries) {
  double best_ns = INFINITY;
  for (int turn = 0; turn < tries; ++turn) {
    const Value setting = search.next().value_or(Value());
    search.tell(setting, landscape(setting));
    best_ns = std::min(best_ns, landscape(setting));
  }
  return best_ns;
}

TEST(Search, InAnyOrderGivesEachAllowedSettingOnceAndTheDefaultsFirst) {
  KnobSpace space{{{"a", {4, 1, 2}}, {"b", {"x", "y"}}, {"c", {7, 0, 9}}}, {}};
  const auto allows = [](const Value& setting) { return setting["a"] != 2 || setting["b"] != "y"; };
  for (const auto order : {SearchOrder::guided, SearchOrder::random, SearchOrder::exhaustive}) {
    Search search(space, allows, order, 1);
    EXPECT_EQ(search.size(), 15);
    Words seen;
    while (const auto setting = search.next()) {
      EXPECT_TRUE(allows(*setting) && add_once(seen, bracketed(*setting)));
      search.tell(*setting, 10 + (*setting)["c"].real());
    }
    ASSERT_EQ(seen.size(), 15U);
    EXPECT_EQ(seen.front(), "[a=4,b=x,c=7]");
  }
}

TEST(Search, ThatIsGuidedFindsTheBestOf1296InATwentiethOfThemWhereChanceDoesNot) {
  int guided = 0;
  int random = 0;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    guided +=
        best_found({space_of(4, 6), any_setting, SearchOrder::guided, seed}, 64) == 100 ? 1 : 0;
    random +=
        best_found({space_of(4, 6), any_setting, SearchOrder::random, seed}, 64) == 100 ? 1 : 0;
  }
  EXPECT_GE(guided, 9);
  EXPECT_LE(random, 3);
}

TEST(Search, ThatIsGuidedFindsAPairOfValuesThatNoNeighbourHintsAt) {
  int found = 0;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    Search search(space_of(4, 6), any_setting, SearchOrder::guided, seed);
    bool is_found = false;
    for (int turn = 0; turn < 64; ++turn) {
      const Value setting = search.next().value_or(Value());
      const bool fits = setting["a"] == 3 && setting["b"] == 1;
      search.tell(setting, (fits ? 100 : 200 - 6 * (setting["a"].real() + setting["b"].real())) +
                               setting["c"].real());
      is_found = is_found || fits;
    }
    found += is_found ? 1 : 0;
  }
  EXPECT_GE(found, 9);
}

TEST(Search, ThatIsGuidedFindsSizesThatMatterOnlyAsPowersOfTwoAndInAProduct) {
  KnobSpace space{{{"x", {}}, {"y", {}}, {"z", {}}}, {}};
  for (Knob& knob : space.knobs) {
    for (int value = 1; value <= 100; ++value) knob.values.emplace_back(value);
  }
  const auto cost_of = [](const Value& setting) {
    double cost = 1 + std::abs(std::log2(setting["x"].real() * setting["y"].real() / 512));
    for (const auto& [name, value] : setting.map())
      cost *= std::has_single_bit(value.count()) ? 1 : 1.5;
    return cost;
  };
  int found = 0;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    Search search(space, any_setting, SearchOrder::guided, seed);
    double least = INFINITY;
    for (int turn = 0; turn < 60 && least > 1; ++turn) {
      const Value setting = search.next().value();
      search.tell(setting, cost_of(setting));
      least = std::min(least, cost_of(setting));
    }
    found += least == 1 ? 1 : 0;
  }
  EXPECT_GE(found, 9);  // 28 of the million are the best.
}

TEST(Search, GivesEachSettingOnceThoughSeveralAwaitTheirCostsAndTheModelIsFull) {
  Search search(space_of(3, 7), any_setting, SearchOrder::guided, 1);
  std::set<std::string> seen;
  std::deque<Value> waiting;
  while (const auto setting = search.next()) {
    EXPECT_TRUE(seen.insert(bracketed(*setting)).second);
    waiting.push_back(*setting);
    if (waiting.size() < 5) continue;
    search.tell(waiting.front(), landscape(waiting.front()));
    waiting.pop_front();
  }
  EXPECT_EQ(seen.size(), 343U);
}

TEST(Search, TriesTheSeedsThatAreAllowedAndThenItsDefaults) {
  const auto allows = [](const Value& setting) { return setting["a"] != 1; };
  Search search(space_of(1, 6), allows, SearchOrder::guided, 1);
  for (const auto& [a, is_taken] :
       {std::pair{4, true}, {1, false}, {9, false}, {4, false}, {2, true}})
    EXPECT_EQ(search.start_with(Value::Map{{"a", a}}), is_taken) << a;
  for (const int a : {4, 2, 0}) EXPECT_EQ(search.next().value()["a"], a);
}

TEST(Search, OfABillionSettingsListsNoneAndStillLearns) {
  Search guided(space_of(9, 10), any_setting, SearchOrder::guided, 1);
  EXPECT_EQ(guided.size(), 1e9);
  EXPECT_LT(best_found(std::move(guided), 150),
            0.7 * best_found({space_of(9, 10), any_setting, SearchOrder::random, 1}, 150));
}

TEST(Search, GoesOnWhenNothingGivesATimeAndEndsWhenNothingIsAllowed) {
  Search failing(space_of(2, 5), any_setting, SearchOrder::guided, 1);
  int tried = 0;
  for (; const auto setting = failing.next(); ++tried) failing.tell(*setting, INFINITY);
  EXPECT_EQ(tried, 25);
  for (const size_t knobs : {2U, 6U}) {
    EXPECT_FALSE(
        Search(
            space_of(knobs, 10), [](const Value&) { return false; }, SearchOrder::guided, 1)
            .next());
  }
}

const Value no_facts = Value::Map{};

Search constrained(
    KnobSpace space, const Words& constraints, SearchOrder order,
    std::function<bool()> has_time = [] { return true; }) {
  for (const std::string& text : constraints) space.constraints.push_back({text, {}});
  const auto allows = [space](const Value& setting) {
    try {
      return space.allows(setting, {}, &no_facts);
    } catch (const InputError&) {
      return false;
    }
  };
  return {space, allows, order, 1, {{}, &no_facts, std::move(has_time)}};
}

size_t distinct_settings_in(Search& search, size_t most = SIZE_MAX) {
  std::set<std::string> seen;
  while (seen.size() < most) {
    const auto setting = search.next();
    if (!setting || !seen.insert(bracketed(*setting)).second) break;
    search.tell(*setting, landscape(*setting));
  }
  return seen.size();
}

TEST(Search, FindsEachOfTheFewSettingsInABillionThatMeetTheConstraints) {
  const Words chain{"i + h == 9", "h == g", "g == f", "f == e",
                    "e == d",     "d == c", "c == b", "b == a"};
  const std::string rest = "c + d == 18 && (e + f + g == 27 && h * i == 81)";
  const std::vector<std::pair<Words, size_t>> examples{
      {chain, 10},
      {{join(chain, " && ")}, 10},
      {{"a == i", "b == i", "c == i", "d == i", "e == i", "f == i", "g == i", "h == i"}, 10},
      {{"a / b == 9", rest}, 1},
      {{"b != 0 && a / b == 4", rest}, 3},
      {{"first_known(device.lanes, a) + b == 1", rest}, 2},
      {{"h + i > 18"}, 0},
      {{"device.lanes > 0"}, 0}};
  for (const auto& [constraints, count] : examples) {
    for (const auto order : {SearchOrder::guided, SearchOrder::random, SearchOrder::exhaustive}) {
      Search search = constrained(space_of(9, 10), constraints, order);
      EXPECT_EQ(search.size(), count) << join(constraints);
      EXPECT_EQ(distinct_settings_in(search), count) << join(constraints);
      EXPECT_FALSE(search.gave_up());
    }
  }
}

TEST(Search, LeavesOutNoSettingThatTheConstraintsAllow) {
  for (const auto& [constraint, count] : {std::pair{"a == 0 && b == 0 || c == 0", 19},
                                          {"a == 0 && b == 0 ? c == 0 : 1", 61},
                                          {"!(a == 0 && b == 0)", 60},
                                          {"(a == 0 || 1 / 0) && b > c", 6}}) {
    EXPECT_EQ(constrained(space_of(3, 4), {constraint}, SearchOrder::exhaustive).size(), count)
        << constraint;
  }
}

TEST(Search, FindsSettingsThatAreTooManyToListAndTooRareToDraw) {
  for (const auto order : {SearchOrder::guided, SearchOrder::random, SearchOrder::exhaustive}) {
    Search search = constrained(
        space_of(14, 10), {"f + g == 18 && h + i == 18 && j + k == 18 && l + m + n == 27"}, order);
    EXPECT_EQ(distinct_settings_in(search, 12), 12U);
  }
}

TEST(Search, ThatNoConstraintCanPruneStopsWhenItIsToldAndDoesNotClaimToHaveEnded) {
  for (const auto order : {SearchOrder::guided, SearchOrder::exhaustive}) {
    int asked = 0;
    Search search = constrained(space_of(9, 10), {"a + b + c + d + e + f + g + h + i == 81"}, order,
                                [&] { return ++asked < 3; });
    EXPECT_FALSE(search.next());
    EXPECT_TRUE(search.gave_up());
    EXPECT_EQ(asked, 3);
  }
}

TEST(Finals, HaveEachSolutionsFastestAndThoseCloseBehindIt) {
  const std::vector<Screened> screened{{0, 140, 1s},     {0, 100, 1s},      {0, 160, 1s},
                                       {1, 900, 1s},     {0, INFINITY, 1s}, {0, 120, 1s},
                                       {2, INFINITY, 1s}};
  const Finals finals = choose_finals(screened, 1, std::nullopt);
  EXPECT_THAT(finals.finalists, ElementsAre(1, 5, 0, 3));
  EXPECT_EQ(finals.rounds, 5U);
  EXPECT_EQ(choose_finals(screened, 9, std::nullopt).rounds, 9U);
  EXPECT_EQ(choose_finals(screened, 1, 16s).rounds, 4U);
  const Finals hurried = choose_finals(screened, 1, 1s);
  EXPECT_THAT(hurried.finalists, ElementsAre(1, 5, 3));
  EXPECT_EQ(hurried.rounds, 3U);
}

TEST(Finals, KeepARequiredCandidateAndCountTheStartOfEachPass) {
  const std::vector<Screened> screened{{0, 100, 1s}, {0, 900, 1s, true}, {0, 110, 1s}};
  const Finals finals = choose_finals(screened, 1, 20s, 2s);
  EXPECT_THAT(finals.finalists, ElementsAre(0, 2, 1));
  EXPECT_EQ(finals.rounds, 4U);
}

TEST(Finals, StartNoPassThatWouldOverrunTheBudget) {
  const auto passes_of = [](const FinalsSchedule& schedule) {
    std::vector<Duration> passes{4s};
    while (schedule.has_another(passes)) passes.emplace_back(2s);
    return passes.size();
  };
  EXPECT_EQ(passes_of({5, std::nullopt, true}), 5U);
  EXPECT_EQ(passes_of({5, 1s, true}), 3U);
  EXPECT_EQ(passes_of({5, 11s, true}), 4U);
  EXPECT_EQ(passes_of({5, 19s, true}), 8U);
  EXPECT_EQ(passes_of({5, 19s, false}), 5U);
  EXPECT_EQ(passes_of({5, 1h, true}), 20U);
}

TEST(Screening, MarksEvenTheFirstCandidateAsOneOfManySoThatItsChecksAreShort) {
  EXPECT_GT(screening_method({}, INFINITY).stop.hopeless_ns.value_or(0), 1e20);
  EXPECT_GT(screening_method({}, 5, Objective::energy).stop.hopeless_ns.value_or(0), 1e20);
}

TEST(Screening, DropsAClearLoserAfterAFewSamples) {
  const auto samples_of = [](double time_ns) {
    const Timer timer = [&](uint64_t) { return Timing{time_ns, 0, 100us}; };
    return take_samples(screening_method({}, 100).stop, 1, timer, [](auto...) {}).times_ns.size();
  };
  EXPECT_EQ(samples_of(700), 1U);
  EXPECT_EQ(samples_of(160), 3U);
  EXPECT_EQ(samples_of(140), 50U);
}

TEST(Budget, IsACountOrATime) {
  EXPECT_EQ(parse_budget("1Ki").candidates, 1024U);
  EXPECT_EQ(parse_budget("1.5min").time, 90s);
  for (const char* text : {"0", "0s", "-3", "soon", "1.5"})
    EXPECT_THROW(parse_budget(text), Invalid) << text;
}

}  // namespace
}  // namespace assay::host
