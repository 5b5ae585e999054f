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

/// NaN if the state has no such summary. nvbench writes its numbers as text.
double summary_of(const Value& state, const std::string& tag) {
  for (const Value& summary : state["summaries"].list()) {
    if (summary["tag"] != tag) continue;
    for (const Value& datum : summary["data"].list()) {
      if (datum["name"] != "value" || datum["value"].is_null()) continue;
      if (datum["value"].is_number()) return datum["value"].real();
      const std::string& text = datum["value"].text();
      double number = NAN;
      if (std::from_chars(text.data(), text.data() + text.size(), number).ptr !=
          text.data() + text.size())
        throw Failed("its " + tag + " is " + in_quotes(text) + ", which is not a number");
      return number;
    }
  }
  return NAN;
}

void add_state(const std::string& benchmark, const Value& state, ImportedRun& run) {
  // "Device=0 Elements=2^20 T=F32"
  const std::string& axes = state["name"].text();
  const size_t device_end = axes.starts_with("Device=") ? std::min(axes.find(' '), axes.size()) : 0;
  const std::string name = axes.empty() ? benchmark : benchmark + "/" + axes;
  const std::string problem = benchmark + "/" + std::string(trim(axes.substr(device_end)));

  if (state["is_skipped"] == true) {
    // It reports an exception as a skip.
    const std::string reason = state["skip_reason"].otherwise("").text();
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
    rounds.front().method = Value::Map{{"timer", measurement.name}};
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
  Value::List devices;
  for (const Value& device : document["devices"].list())
    devices.emplace_back(
        Value::Map{{"id", "device " + spell(device["id"])}, {"name", device["name"]}});
  ImportedRun run(Value::Map{{"suite", name}, {"devices", devices}, {"made_by", "nvbench"}});
  for (const Value& benchmark : document["benchmarks"].list()) {
    for (const Value& state : benchmark["states"].list())
      add_state(benchmark["name"].text(), state, run);
  }
  return run.take();
}

}  // namespace assay::host
