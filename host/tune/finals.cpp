#include "host/tune/finals.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace assay::host {
namespace {

using namespace std::chrono_literals;

constexpr double clearly_behind = 1.5;
constexpr size_t most_of_a_solution = 6;
constexpr uint64_t rounds_of_finals = 5;
constexpr uint64_t fewest_rounds = 3;

}  // namespace

Finals choose_finals(const std::vector<Screened>& screened, uint64_t rounds,
                     std::optional<Duration> available, Duration start_up) {
  std::vector<size_t> order(screened.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t each) { return screened[each].cost; });

  Finals finals{{}, std::max(rounds, rounds_of_finals)};
  std::map<size_t, std::vector<size_t>> by_solution;
  std::vector<size_t> runners_up;
  Duration one_round = start_up;
  Duration once{};
  for (const size_t each : order) {
    const Screened& candidate = screened[each];
    std::vector<size_t>& ahead = by_solution[candidate.solution];
    if (!std::isfinite(candidate.cost)) continue;
    if (!ahead.empty() && !candidate.is_required) {
      if (ahead.size() >= most_of_a_solution) continue;
      if (candidate.cost > clearly_behind * screened[ahead.front()].cost) continue;
      runners_up.push_back(each);
    }
    ahead.push_back(each);
    finals.finalists.push_back(each);
    one_round += candidate.took;
    once += candidate.extra_checks;
  }

  const auto time = [&] { return once + one_round * static_cast<int64_t>(finals.rounds); };
  while (available && time() > *available && finals.rounds > fewest_rounds) --finals.rounds;
  for (; available && time() > *available && runners_up.size() > 1; runners_up.pop_back()) {
    one_round -= screened[runners_up.back()].took;
    once -= screened[runners_up.back()].extra_checks;
    std::erase(finals.finalists, runners_up.back());
  }
  finals.least_time = time();
  return finals;
}

uint64_t FinalsSchedule::least_rounds() const {
  return time ? std::min(rounds, fewest_rounds) : rounds;
}

bool FinalsSchedule::has_another(const std::vector<Duration>& passes) const {
  if (passes.size() < least_rounds()) return true;
  if (!time || passes.size() >= (fills_time ? 4 * rounds : rounds)) return false;
  // The first pass checks more than the others do.
  const Duration longest =
      *std::max_element(passes.begin() + (passes.size() > 1 ? 1 : 0), passes.end());
  return std::accumulate(passes.begin(), passes.end(), longest) <= *time;
}

Method screening_method(Method method, double least_cost, Objective objective) {
  // The verifier has just run it, so one more operation is warm-up enough.
  method.warmup = {.automatic = false, .iterations = 1, .min_time = 1ms};
  method.stop = {
      .strategy = Strategy::precise, .precision = 0.03, .min_time = 5ms, .max_time = 250ms};
  // Any limit marks it as one of many, which the verifier repeats less. For energy no time is
  // hopeless, as a slow candidate may draw little power.
  constexpr double never = 1e30;
  const bool by_time = objective == Objective::time;
  method.stop.hopeless_ns = by_time ? std::min(clearly_behind * least_cost, never) : never;
  return by_time ? method : for_energy(method);
}

Method within(Method method, Duration length) {
  method.warmup.min_time = std::min(method.warmup.min_time, length / 4);
  method.stop.max_time = std::min(method.stop.max_time, std::max<Duration>(length / 2, 10ms));
  method.stop.min_time = std::min(method.stop.min_time, method.stop.max_time / 2);
  return method;
}

Method for_energy(Method method) {
  method.cache = method.cache.value_or(Cache::warm);
  method.sync_after_op = false;
  method.stop.strategy = Strategy::precise;
  method.stop.min_time = std::max<Duration>(method.stop.min_time, 1500ms);
  method.stop.max_time = std::max(method.stop.max_time, method.stop.min_time);
  return method;
}

}  // namespace assay::host
