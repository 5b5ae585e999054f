// What another program measured, in the form of a run that can be compared.
#pragma once

#include <map>

#include "host/results/result.hpp"

namespace assay::host {

/// Times of which a file has kept only the statistics.
struct Moments {
  double mean_ns = 0;
  double stddev_ns = 0;
  uint64_t count = 1;
};

Round round_taking(double time_ns);
Round round_ending(Status status, std::string message);

/// Rounds that stand in for those times. Student's t needs only a count, a mean and a deviation, so
/// it makes the same of these as it would have of the times themselves.
std::vector<Round> rounds_like(const Moments& moments);

class ImportedRun {
 public:
  explicit ImportedRun(RunHeader run) : results_{std::move(run), {}} {
    results_.run.complete = true;
  }

  /// The second case of a name gets " #2" after it. `problem` is what it shares with the same case
  /// on another device. `median_ns` is the time to show for rounds that only stand in.
  void add(const std::string& name, const std::string& problem, std::vector<Round> rounds,
           std::optional<double> median_ns = {});

  RunResults take() { return std::move(results_); }

 private:
  RunResults results_;
  std::map<std::string, size_t> name_counts_;
};

}  // namespace assay::host
