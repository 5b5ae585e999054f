#include "host/run/round_history.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "host/analysis/machine_states.hpp"
#include "host/measure/statistics.hpp"
#include "host/registry/disk_cache.hpp"
#include "host/results/serial.hpp"
#include "host/run/header.hpp"
#include "host/system/record.hpp"
#include "host/system/version.hpp"

namespace assay::host {
namespace {

struct EarlierRound {
  double reference_ns = 0;
  double median_ns = 0;
  ASSAY_FIELDS(reference_ns, median_ns)
};

std::optional<std::vector<double>> quartiles_at_other_speeds(
    const std::vector<EarlierRound>& earlier, EarlierRound now) {
  std::vector<double> times_ns;
  for (const EarlierRound& each : earlier) {
    const auto [least, most] = std::minmax(each.reference_ns, now.reference_ns);
    if (most <= gap_between_states * least) continue;
    // A larger change than the machine's could explain is one of the code, such as a new plugin.
    const double drift = most / least;
    const double limit = drift * drift;
    times_ns.push_back(std::clamp(each.median_ns, now.median_ns / limit, now.median_ns * limit));
  }
  if (times_ns.size() < 3) return std::nullopt;
  std::ranges::sort(times_ns);
  return std::vector{quantile(times_ns, 0.25), quantile(times_ns, 0.75)};
}

}  // namespace

void recall_other_speeds(const Case& about, Round& round) {
  constexpr const char* rounds_shelf = "rounds";
  constexpr size_t most_rounds = 60;
  if (round.status != Status::ok || !round.reference_ns || about.rounds < 2) return;
  const std::string key =
      fmt::format("{} {} {:.10} {} {} {}", version, machine_name(), utc_now(), about.id,
                  round.method.threads.value_or(0), to_json(round.details));
  auto earlier = from_value<std::vector<EarlierRound>>(
      from_json(load_cached(rounds_shelf, key).value_or("[]")));
  const EarlierRound now{*round.reference_ns, median(round.samples_ns)};
  round.other_speeds_ns = quartiles_at_other_speeds(earlier, now);

  if (!round.warnings.empty()) return;  // Such as that of a busy machine, which may not recur.
  if (earlier.size() >= most_rounds) earlier.erase(earlier.begin());
  earlier.push_back(now);
  store_cached(rounds_shelf, key, to_json(to_value(earlier)));
}

}  // namespace assay::host
