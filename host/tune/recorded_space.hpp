// The times of a kernel's settings, as an earlier search left them in a file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/results/case.hpp"
#include "host/results/round.hpp"
#include "host/results/run_header.hpp"

namespace assay::host {

struct RecordedSetting {
  Value knobs;
  Status status = Status::ok;
  std::string message{};
  std::vector<double> times_ns{};  ///< One for each round.
  std::optional<double> joules{};
};

struct RecordedSolution {
  Case about;  ///< Without knobs.
  std::optional<Work> work{};
  std::vector<RecordedSetting> settings{};  ///< The defaults first.
};

struct RecordedSpace {
  std::string name;
  std::vector<RunDevice> devices;
  std::vector<RecordedSolution> solutions;
};

/// A Kernel Tuner cache, T4 results, or a saved run; gzipped or not. Throws InputError.
RecordedSpace read_recorded_space(const std::string& path);

}  // namespace assay::host
