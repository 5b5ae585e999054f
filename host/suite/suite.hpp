// A suite as it was written, checked as far as that can be done without knowing the plugins.
#pragma once

#include <optional>
#include <vector>

#include "host/measure/method.hpp"
#include "host/results/case.hpp"
#include "host/suite/own_part.hpp"
#include "host/suite/requirements.hpp"

namespace assay::host {

inline constexpr uint64_t max_cases = 1'000'000;

/// A parameter or a knob, and the values that it takes in turn.
struct Axis {
  LocatedText name;
  std::vector<LocatedText> values;
};
/// Every combination of its axes.
using Grid = std::vector<Axis>;

/// What holds for one benchmark, after the preset, the top level, the entry and the flags.
struct Settings {
  std::vector<LocatedText> backends;                           ///< None for the default one.
  std::vector<uint64_t> devices;                               ///< None for all.
  std::vector<std::optional<uint64_t>> threads{std::nullopt};  ///< Unset for the device's default.
  bool skip_unavailable = true;
  uint64_t seed = 1;
  std::optional<uint64_t> check_seed;  ///< Of the checks after timing, if it is not `seed`.
  bool draws_check_seed = false;       ///< The suite sets neither, so each round gets a random one.
  Duration timeout = std::chrono::seconds(60);
  bool verify = true;
  bool track_memory = false;
  std::optional<uint64_t> max_workspace_bytes;
  std::optional<Words> counters;  ///< None in it for the usual ones.
  Method method;
  Position timer_at;
  uint64_t rounds = 1;
  bool shares_rule = false;  ///< `rounds: auto`: the rounds follow the stop rule together.
  RankBy rank_by = RankBy::median;
  std::optional<Duration> soak;  ///< If set, it runs for this long instead of by the method.
};

struct SolutionChoice {
  LocatedText name;
  Grid knobs{};
  std::vector<LocatedText> constraints{};
  std::optional<double> rms_tolerance{};
  std::optional<OwnPart> own{};  ///< If it is no plugin's.
};

struct WrittenExpectation {
  Expectation expectation;
  Position at;
  std::optional<std::string> model{};  ///< A glob of devices' names. None for every device.
};

/// A sum of entries' times, and what gets done in that time.
struct WrittenTotal {
  LocatedText name;
  std::string unit;
  LocatedText items;  ///< An expression, which may use a device's facts.
};

struct PartOf {
  Words totals{};
  std::string name;
  uint64_t times = 1;
};

struct Benchmark {
  LocatedText workload;
  std::vector<Grid> params;
  std::vector<SolutionChoice> solutions;  ///< None for all that serve the problem.
  std::optional<LocatedText> baseline;
  std::vector<WrittenExpectation> expect;
  Settings settings;
  std::optional<PartOf> part_of{};

  bool is_part_of(const WrittenTotal& total) const {
    return part_of && contains(part_of->totals, total.name.text);
  }
};

struct OutputSettings {
  std::vector<LocatedText> formats;  ///< NAME or NAME:PATH. None for the default one.
  bool save = false;
  std::string folder = "benchmark_results";
};

struct Suite {
  std::string name;
  std::string folder;  ///< Of its file; the working folder if it has none.
  std::string description;
  Value metadata = Value::Map{};
  bool measure_ceilings = true;
  bool read_sensors = true;
  OutputSettings output;
  std::vector<Requirement> requirements;
  std::vector<OwnPart> workloads;
  std::vector<Benchmark> benchmarks;
  std::vector<WrittenTotal> totals;
  Grid flag_params;  ///< Those of --param. Which entries take them is known only with the plugins.
};

}  // namespace assay::host
