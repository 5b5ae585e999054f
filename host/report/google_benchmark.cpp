#include "host/report/google_benchmark.hpp"

#include <map>

#include <assay/error.hpp>

#include "host/analysis/summary.hpp"
#include "host/results/serial.hpp"
#include "host/suite/quantity.hpp"

namespace assay::host {
namespace {

/// It writes NaN and Infinity, which JSON lacks, each as the value on a line of its own.
std::string without_non_numbers(std::string_view text) {
  std::string json;
  for (std::string line : split(text, '\n')) {
    const size_t value = line.rfind("\": ") + 3;
    const size_t end = line.find_last_not_of(",\r") + 1;
    const Words non_numbers{"NaN", "-NaN", "Infinity", "-Infinity"};
    if (value > 2 && value < end && contains(non_numbers, line.substr(value, end - value))) {
      line.replace(value, end - value, "null");
    }
    json.append(line).append("\n");
  }
  return json;
}

Round round_of(const Value& entry) {
  Round round;
  const bool has_failed = entry["error_occurred"] == true;
  if (has_failed || entry["skipped"] == true) {
    round.status = has_failed ? Status::failed : Status::skipped;
    round.message = entry[has_failed ? "error_message" : "skip_message"].otherwise("").text();
  } else if (!entry["real_time"].is_number() || entry["real_time"].real() <= 0) {
    round.status = Status::skipped;
    round.message = "it has no time";
  } else {
    const Duration unit = parse_time("1" + entry["time_unit"].otherwise("ns").text());
    round.samples_ns = {entry["real_time"].real() * to_ns(unit)};
  }
  return round;
}

}  // namespace

RunResults read_google_benchmark(std::string_view text, const std::string& name) {
  const Value document = from_json(without_non_numbers(text));
  if (!document.has("benchmarks")) throw Failed("it holds no benchmarks");
  std::vector<RecordedCase> cases;
  std::map<std::string, size_t> places;
  std::map<std::string, size_t> namesakes;
  for (const Value& entry : document["benchmarks"].list()) {
    const bool is_aggregate = entry["run_type"] == "aggregate";
    if (is_aggregate && entry["aggregate_name"] != "median") continue;
    const std::string id = entry["run_name"].otherwise(entry["name"]).text();
    // Two benchmarks may have one name.
    const auto [place, is_new] = places.emplace(
        to_json(Value::List{id, entry["family_index"], entry["per_family_instance_index"]}),
        cases.size());
    if (is_new)
      cases.emplace_back().about.id =
          ++namesakes[id] == 1 ? id : id + " #" + std::to_string(namesakes[id]);
    // Where only aggregates were kept, the median stands for one round.
    if (is_new || !is_aggregate) cases[place->second].rounds.push_back(round_of(entry));
  }

  const Value& context = document["context"];
  RunResults results{Value::Map{{"suite", name},
                                {"started", context["date"]},
                                {"machine", Value::Map{{"name", context["host_name"]}}},
                                {"made_by", "Google Benchmark"}},
                     {}};
  for (RecordedCase& each : cases) {
    each.about.problem = each.about.id;
    results.contests.push_back({summarise(std::move(each))});
  }
  return results;
}

}  // namespace assay::host
