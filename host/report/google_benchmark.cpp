// Releases differ in what they say of a row. Before 1.5 it has a name and its times. 1.5.0 adds
// run_type, run_name, aggregate_name, repetitions and repetition_index, and 1.5.5 family_index.
#include "host/report/google_benchmark.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include <assay/error.hpp>

#include "host/report/imported_run.hpp"
#include "host/suite/quantity.hpp"

namespace assay::host {
namespace {

/// An element of `benchmarks`. A user's counter may have taken the key of any that is a Value.
struct Entry {
  std::optional<std::string> name;
  std::optional<std::string> run_name;
  std::optional<std::string> run_type;
  std::optional<std::string> aggregate_name;
  std::string error_message;
  std::string skip_message;
  Value real_time;
  Value time_unit;
  Value iterations;
  Value repetitions;
  Value repetition_index;
  Value family_index;
  Value per_family_instance_index;
  Value big_o;
  Value rms;
  Value error_occurred;
  Value skipped;

  ASSAY_FIELDS(name, run_name, run_type, aggregate_name, error_message, skip_message, real_time,
               time_unit, iterations, repetitions, repetition_index, family_index,
               per_family_instance_index, big_o, rms, error_occurred, skipped)
};

struct Row {
  Entry entry;
  std::string name;         ///< Its benchmark's.
  std::string statistic{};  ///< Empty for a repetition.

  /// NaN if it has none.
  double time_ns() const {
    const Value& time = entry.real_time;
    if (time.is_null() || time == "") return NAN;  // lint_json leaves empty text for a NaN.
    if (!time.is_number()) throw Failed("the real_time of " + in_quotes(name) + " is not a number");
    const std::string unit = spell(entry.time_unit.otherwise("ns"));
    const Words units{"ns", "us", "ms", "s"};
    if (!contains(units, unit)) throw Failed("it has an " + unknown_name("time_unit", unit, units));
    return time.real() * to_ns(parse_time("1" + unit));
  }

  /// Takes the statistic from the end of its name, after `length` letters and an underscore.
  void split_name(size_t length) {
    statistic = name.substr(length + 1);
    name.resize(length);
  }
};

struct Benchmark {
  std::string name;
  std::vector<const Row*> repetitions{};
  std::map<std::string, const Row*> aggregates{};
  std::set<double> indices{};  ///< Of its repetitions.

  double aggregate_ns(const std::string& statistic) const {
    const auto found = aggregates.find(statistic);
    return found != aggregates.end() ? found->second->time_ns() : NAN;
  }
};

/// Whether the aggregates of `base` start here. A benchmark's own name may end in _mean too, so
/// that is not enough: repetitions come before it, or the deviation after.
bool starts_aggregates(const std::vector<Row>& rows, size_t at, const std::string& base) {
  const auto is_named = [&](size_t place, const std::string& name) {
    return place < rows.size() && rows[place].name == name && rows[place].statistic.empty();
  };
  if (!is_named(at, base + "_mean") && !is_named(at, base + "_median")) return false;
  return (is_named(at - 1, base) && is_named(at - 2, base)) || is_named(at + 1, base + "_stddev") ||
         is_named(at + 2, base + "_stddev");
}

/// For rows with no run_type. A user's own statistics follow the usual ones, a row for each.
void mark_aggregates(std::vector<Row>& rows) {
  std::map<std::string, size_t> counts;
  for (const Row& row : rows) ++counts[row.name];
  for (size_t at = 0; at < rows.size();) {
    const std::string base = rows[at].name.substr(0, rows[at].name.rfind('_'));
    if (rows[at].entry.run_type || !starts_aggregates(rows, at, base)) {
      ++at;
      continue;
    }
    const Value& iterations = rows[at].entry.iterations;
    const auto belongs = [&](const Row& row) {
      if (!row.name.starts_with(base + "_")) return false;
      const std::string statistic = row.name.substr(base.size() + 1);
      if (contains({"mean", "median", "stddev", "cv"}, statistic)) return true;
      const size_t last = statistic.rfind('_');
      return row.entry.iterations == iterations && counts[row.name] == 1 &&
             (last == std::string::npos || statistic.substr(last) != "_mean");
    };
    for (; at < rows.size() && belongs(rows[at]); ++at) rows[at].split_name(base.size());
  }
}

std::vector<Row> rows_of(const Value& entries) {
  std::vector<Row> rows;
  for (const Value& element : entries.list()) {
    const Entry entry = element.type() == ASSAY_VALUE_MAP ? from_value<Entry>(element) : Entry{};
    if (!entry.name && !entry.run_name) throw Failed("one of its benchmarks has no name");
    if (!entry.big_o.is_null() || !entry.rms.is_null()) continue;  // A fit of the complexity.
    Row row{entry, entry.name.value_or(entry.run_name.value_or(""))};
    if (entry.run_type == "aggregate") {
      if (const size_t last = row.name.rfind('_'); last != std::string::npos) row.split_name(last);
      row.statistic = entry.aggregate_name.value_or(row.statistic);
      if (row.statistic.empty()) continue;
    }
    row.name = entry.run_name.value_or(row.name);
    rows.push_back(std::move(row));
  }
  mark_aggregates(rows);
  return rows;
}

/// Whether the row goes on with the latest benchmark of its name, or is of another by that name.
bool continues(const Benchmark& benchmark, const Row& row) {
  if (!row.statistic.empty())
    return benchmark.repetitions.size() != 1 && !benchmark.aggregates.contains(row.statistic);
  if (row.entry.repetition_index.is_number())
    return !benchmark.indices.contains(row.entry.repetition_index.real());
  return benchmark.aggregates.empty();
}

/// How many of its first rows are other benchmarks of that name, which ran once. Rows with no index
/// are repetitions only by their word or that of the aggregates, which every repeated one has.
size_t same_named_rows(const Benchmark& benchmark) {
  const std::vector<const Row*>& rows = benchmark.repetitions;
  if (rows.size() < 2 || !benchmark.indices.empty() || !rows[0]->entry.family_index.is_null() ||
      rows[0]->entry.repetitions.otherwise(1).real() > 1)
    return 0;
  if (benchmark.aggregates.empty()) return rows.size() - 1;
  const double mean_ns = benchmark.aggregate_ns("mean");
  size_t best = 0;
  double least_gap = INFINITY;
  double sum_ns = rows.back()->time_ns();
  for (size_t first = rows.size() - 1; first-- > 0;) {
    sum_ns += rows[first]->time_ns();
    // Early releases round their times, so a gap of 2% is as good as none.
    const double gap =
        std::max(std::abs(sum_ns / static_cast<double>(rows.size() - first) / mean_ns - 1), 0.02);
    if (gap <= least_gap) std::tie(best, least_gap) = std::pair(first, gap);
  }
  return std::isnan(sum_ns) ? 0 : best;
}

std::vector<Benchmark> benchmarks_of(const std::vector<Row>& rows) {
  std::vector<Benchmark> benchmarks;
  std::map<std::tuple<std::string, std::string, std::string>, size_t> latest;
  for (const Row& row : rows) {
    const auto [place, is_new] = latest.try_emplace(
        {row.name, spell(row.entry.family_index), spell(row.entry.per_family_instance_index)});
    if (is_new || !continues(benchmarks[place->second], row)) {
      place->second = benchmarks.size();
      benchmarks.push_back({row.name});
    }
    Benchmark& benchmark = benchmarks[place->second];
    if (!row.statistic.empty()) {
      benchmark.aggregates[row.statistic] = &row;
      continue;
    }
    benchmark.repetitions.push_back(&row);
    if (row.entry.repetition_index.is_number())
      benchmark.indices.insert(row.entry.repetition_index.real());
  }
  // Interleaving shuffles the rows, and benchmarks of one name must get the same numbers in both
  // files.
  std::ranges::stable_sort(benchmarks, {}, [](const Benchmark& each) {
    const Row& row =
        each.repetitions.empty() ? *each.aggregates.begin()->second : *each.repetitions[0];
    return std::pair(row.entry.family_index.otherwise(0).real(),
                     row.entry.per_family_instance_index.otherwise(0).real());
  });
  return benchmarks;
}

Round round_of(const Row& row) {
  if (row.entry.error_occurred == true)
    return round_ending(Status::failed, row.entry.error_message);
  if (row.entry.skipped == true) return round_ending(Status::skipped, row.entry.skip_message);
  return round_taking(row.time_ns());
}

/// From 1.5 on, an aggregate's iterations are its repetitions, which some releases give as 0. An
/// earlier one does not say, but there were at least two.
uint64_t repetitions_behind(const Row& aggregate) {
  if (!aggregate.entry.repetitions.is_integer()) return 2;
  const uint64_t stated = aggregate.entry.repetitions.count();
  return stated > 0 ? stated : aggregate.entry.iterations.otherwise(2).count();
}

/// For one that --benchmark_report_aggregates_only wrote.
void add_aggregates(const Benchmark& benchmark, ImportedRun& run) {
  const double median_ns = benchmark.aggregate_ns("median");
  const double mean_ns = benchmark.aggregate_ns("mean");
  const Moments moments{mean_ns > 0 ? mean_ns : median_ns, benchmark.aggregate_ns("stddev"),
                        repetitions_behind(*benchmark.aggregates.begin()->second)};
  run.add(benchmark.name, benchmark.name, rounds_like(moments),
          median_ns > 0 ? median_ns : mean_ns);
}

}  // namespace

RunResults read_google_benchmark(const Value& document, const std::string& name) {
  const Value& context = document["context"];
  const auto text_at = [&](const char* key) {
    return context[key].is_text() ? std::optional(context[key].text()) : std::nullopt;
  };
  ImportedRun run({.suite = name,
                   .started = text_at("date").value_or(""),
                   .machine = {.name = text_at("host_name"), .cpus = context["num_cpus"]},
                   .made_by = "Google Benchmark",
                   .build_type = lower(text_at("library_build_type").value_or(""))});

  const std::vector<Row> rows = rows_of(document["benchmarks"]);
  for (const Benchmark& benchmark : benchmarks_of(rows)) {
    if (benchmark.repetitions.empty()) {
      add_aggregates(benchmark, run);
      continue;
    }
    const size_t same_named = same_named_rows(benchmark);
    std::vector<Round> rounds;
    for (size_t place = 0; place < benchmark.repetitions.size(); ++place) {
      rounds.push_back(round_of(*benchmark.repetitions[place]));
      if (place < same_named) run.add(benchmark.name, benchmark.name, std::exchange(rounds, {}));
    }
    run.add(benchmark.name, benchmark.name, std::move(rounds));
  }
  return run.take();
}

}  // namespace assay::host
