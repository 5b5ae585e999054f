#include "host/report/imported_run.hpp"

#include <algorithm>
#include <cmath>

#include "host/analysis/summary.hpp"

namespace assay::host {

Round round_taking(double time_ns) {
  if (!std::isfinite(time_ns) || time_ns <= 0)
    return round_ending(Status::skipped, "it has no time");
  Round round;
  round.samples_ns = {time_ns};
  return round;
}

Round round_ending(Status status, std::string message) {
  Round round;
  round.status = status;
  round.message = std::move(message);
  return round;
}

std::vector<Round> rounds_like(const Moments& moments) {
  constexpr uint64_t most_rounds = 1000;  // Fewer than there were only widens the interval.
  const uint64_t count = std::min(moments.count, most_rounds);
  const double spread = moments.stddev_ns / moments.mean_ns;
  if (count < 2 || !std::isfinite(spread) || spread < 0) return {round_taking(moments.mean_ns)};
  // The verdict is about logarithms, so these are the moments of a log-normal distribution.
  const double variance = std::log1p(spread * spread);
  const double centre_ns = moments.mean_ns * std::exp(-variance / 2);
  // Two rounds have all of the spread, so that the extremes are about as far out as any could be.
  const double factor = std::exp(std::sqrt(variance * static_cast<double>(count - 1) / 2));
  std::vector<Round> rounds(count, round_taking(centre_ns));
  rounds.front() = round_taking(centre_ns / factor);
  rounds.back() = round_taking(centre_ns * factor);
  return rounds;
}

void ImportedRun::add(const std::string& name, const std::string& problem,
                      std::vector<Round> rounds, std::optional<double> median_ns) {
  const size_t number = ++name_counts_[name];
  const std::string suffix = number == 1 ? "" : " #" + std::to_string(number);
  RecordedCase recorded;
  recorded.about.id = name + suffix;
  recorded.about.problem = problem + suffix;
  recorded.rounds = std::move(rounds);
  Result result = summarise(std::move(recorded));
  if (result.time && median_ns) result.time->median = *median_ns;
  results_.contests.push_back({std::move(result)});
}

}  // namespace assay::host
