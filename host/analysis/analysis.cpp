#include "host/analysis/analysis.hpp"

#include "host/analysis/expectations.hpp"
#include "host/analysis/ranking.hpp"
#include "host/analysis/roofline.hpp"
#include "host/analysis/speedup.hpp"
#include "host/analysis/summary.hpp"
#include "host/system/record.hpp"

namespace assay::host {

RunResults analyse(RecordedRun recorded) {
  std::vector<Result> results;
  results.reserve(recorded.cases.size());
  for (RecordedCase& each : std::exchange(recorded.cases, {}))
    results.push_back(summarise(std::move(each)));

  add_speedups(results);
  const Rooflines rooflines(recorded.run["devices"], recorded.ceilings, results);
  Words libraries;
  for (Result& result : results) {
    rooflines.place(result);
    judge_expectations(result);
    if (const Value& library = result.found.details["library"]; library.is_text())
      add_once(libraries, library.text());
  }

  recorded.run.set("complete", recorded.complete);
  recorded.run.set("libraries", to_value(libraries));
  return {std::move(recorded.run), rank(std::move(results))};
}

}  // namespace assay::host
