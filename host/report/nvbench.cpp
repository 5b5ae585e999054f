#include "host/report/nvbench.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <assay/error.hpp>

#include "host/report/imported_run.hpp"
#include "host/suite/quantity.hpp"

namespace assay::host {
namespace {

/// The samples of one process move together, so thousands of them tell no more than this many.
constexpr double most_rounds = 100;

/// The tags of its summaries start with these: "nv/cold/sample_size", "nv/cold/time/gpu/mean".
struct Measurement {
  const char* name;
  const char* clock;
};
/// A state is judged by the first that it has.
constexpr std::array measurements{Measurement{"cold", "gpu"}, Measurement{"cpu_only", "cpu"},
                                  Measurement{"batch", "gpu"}};

// The parts of its document that assay reads.
struct Datum {
  std::string name;
  Value value;
  ASSAY_FIELDS(name, value)
};
struct Summary {
  std::string tag;
  std::vector<Datum> data;
  ASSAY_FIELDS(tag, data)
};
struct State {
  std::string name;
  bool is_skipped = false;
  std::string skip_reason;
  std::vector<Summary> summaries;

  static constexpr std::array required_keys{"name"};
  ASSAY_FIELDS(name, is_skipped, skip_reason, summaries)
};
struct StatesOfBenchmark {
  std::string name;
  std::vector<State> states;

  static constexpr std::array required_keys{"name"};
  ASSAY_FIELDS(name, states)
};
struct NvbenchDevice {
  Value id;
  Value name;
  ASSAY_FIELDS(id, name)
};
struct NvbenchDocument {
  std::vector<NvbenchDevice> devices;
  std::vector<StatesOfBenchmark> benchmarks;
  ASSAY_FIELDS(devices, benchmarks)
};

/// NaN if the state has no such summary. nvbench writes its numbers as text.
double summary_of(const State& state, const std::string& tag) {
  for (const Summary& summary : state.summaries) {
    if (summary.tag != tag) continue;
    for (const Datum& datum : summary.data) {
      if (datum.name != "value" || datum.value.is_null()) continue;
      if (datum.value.is_number()) return datum.value.real();
      const std::string& text = datum.value.text();
      double number = NAN;
      if (std::from_chars(text.data(), text.data() + text.size(), number).ptr !=
          text.data() + text.size())
        throw Failed("its " + tag + " is " + in_quotes(text) + ", which is not a number");
      return number;
    }
  }
  return NAN;
}

void add_state(const std::string& benchmark, const State& state, ImportedRun& run) {
  // "Device=0 Elements=2^20 T=F32"
  const std::string& axes = state.name;
  const size_t device_end = axes.starts_with("Device=") ? std::min(axes.find(' '), axes.size()) : 0;
  const std::string name = axes.empty() ? benchmark : benchmark + "/" + axes;
  const std::string problem = benchmark + "/" + std::string(trim(axes.substr(device_end)));

  if (state.is_skipped) {
    // It reports an exception as a skip.
    const std::string& reason = state.skip_reason;
    const Status status = reason.starts_with("Unexpected error") ? Status::failed : Status::skipped;
    return run.add(name, problem, {round_ending(status, reason)});
  }
  for (const Measurement& measurement : measurements) {
    const std::string prefix = std::string("nv/") + measurement.name;
    const std::string time = prefix + "/time/" + measurement.clock;
    const double mean_ns = 1e9 * summary_of(state, time + "/mean");
    if (std::isnan(mean_ns)) continue;
    const double samples = summary_of(state, prefix + "/sample_size");
    std::vector<Round> rounds =
        rounds_like({mean_ns, mean_ns * summary_of(state, time + "/stdev/relative"),
                     samples > 1 ? static_cast<uint64_t>(std::min(samples, most_rounds)) : 1});
    rounds.front().method = {.timer = measurement.name};
    return run.add(name, problem, std::move(rounds), mean_ns);
  }
  run.add(name, problem, {round_taking(NAN)});
}

}  // namespace

bool is_nvbench(const Value& document) {
  return std::ranges::any_of(document["benchmarks"].list(), [](const Value& benchmark) {
    return benchmark.type() == ASSAY_VALUE_MAP &&
           (benchmark.has("states") || benchmark.has("axes"));
  });
}

RunResults read_nvbench(const Value& document, const std::string& name) {
  const Value& format = document["meta"]["version"]["json"]["major"];
  if (spell(format) != "1") {
    throw Failed("it is nvbench's JSON, " +
                 (format.is_null() ? "with no meta.version" : "of format " + spell(format)) +
                 "; assay reads the results of a run, in format 1");
  }
  const auto read = from_value<NvbenchDocument>(document);
  std::vector<RunDevice> devices;
  devices.reserve(read.devices.size());
  for (const NvbenchDevice& device : read.devices)
    devices.push_back(
        {.id = "device " + spell(device.id), .facts = Value::Map{{"name", device.name}}});
  ImportedRun run({.suite = name, .devices = devices, .made_by = "nvbench"});
  for (const StatesOfBenchmark& benchmark : read.benchmarks) {
    for (const State& state : benchmark.states) add_state(benchmark.name, state, run);
  }
  return run.take();
}

}  // namespace assay::host
