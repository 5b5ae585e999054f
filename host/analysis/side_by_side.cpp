#include "host/analysis/side_by_side.hpp"

#include "host/analysis/ranking.hpp"

namespace assay::host {
namespace {

RunHeader joined_run(const std::vector<RunResults>& runs, const Words& labels) {
  const RunHeader& first = runs.front().run;
  RunHeader joined{.started = first.started,
                   .complete = true,
                   .version = first.version,
                   .seed = first.seed,
                   .machine = first.machine,
                   .metadata = Value::Map{}};
  Words suites;
  for (size_t index = 0; index < runs.size(); ++index) {
    RunHeader& run = joined.runs.emplace_back(runs[index].run);
    run.label = labels[index];
    add_once(suites, run.suite);
    joined.complete = joined.complete && run.complete;
    for (const RunDevice& device : run.devices) {
      if (joined.device(device.id) == nullptr) joined.devices.push_back(device);
    }
  }
  joined.suite = join(suites, "+");
  return joined;
}

}  // namespace

RunResults side_by_side(std::vector<RunResults> runs, const Words& labels) {
  std::vector<Result> results;
  for (size_t index = 0; index < runs.size(); ++index) {
    for (Contest& contest : runs[index].contests) {
      const uint64_t first = results.size();
      for (Result& result : contest) {
        result.run = labels[index];
        result.about.index = first + result.solution_index;
        results.push_back(std::move(result));
      }
    }
  }
  const RunHeader run = joined_run(runs, labels);
  return {run, rank(std::move(results), run)};
}

}  // namespace assay::host
