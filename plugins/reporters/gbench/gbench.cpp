// Google Benchmark's JSON, with rounds as repetitions.
//
// Its readers take every entry of `benchmarks` for a time, even one that is marked as an error, so
// cases without a time are listed apart. They also insist on a `cpu_time`, which assay does not
// measure: it repeats `real_time`.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/json.hpp"
#include "reporting/run.hpp"
#include "reporting/sanitize.hpp"

namespace assay::gbench {
namespace {

using namespace reporting;

class GbenchReport : public RunReport {
 public:
  GbenchReport(Output output, const Value& options)
      : RunReport(output, options), by_round_(options["rounds"] != false) {}

 private:
  void begin() override {
    const Value& run = head().fields;
    Value::Map context{{"executable", "assay"},
                       {"date", run["started"]},
                       {"host_name", run["machine"]["name"]},
                       {"assay_version", run["version"]},
                       {"assay_suite", run["suite"]},
                       {"assay_complete", head().is_complete ? "true" : "false"},
                       {"assay_cpu_time", "not measured; it repeats real_time"}};
    std::erase_if(context, [](const auto& member) { return member.second.is_null(); });
    output_.write("{\"context\": " + json_text(context) + ",\n \"benchmarks\": [");
  }

  void end() override { output_.write("],\n \"assay_unmeasured\": [" + unmeasured_ + "]}\n"); }

  void add(const Result& result) override {
    const std::string name = names_.add(result.name());
    if (!result.has_time) {
      unmeasured_ += unmeasured_.empty() ? "\n  " : ",\n  ";
      unmeasured_ += json_text(
          Value::Map{{"name", name}, {"status", result.status}, {"message", result.message}});
      return;
    }
    const Value::List& rounds = result.round_medians_ns;
    const size_t repetitions = by_round_ ? std::max<size_t>(rounds.size(), 1) : 1;
    case_ = {{"name", name},
             {"family_index", cases_++},
             {"per_family_instance_index", 0},
             {"run_name", name},
             {"repetitions", repetitions},
             {"threads", result.method.threads.otherwise(1)}};
    const double median_ns = result.time_ns.median.real();
    if (repetitions == 1)
      return write_repetition(result, 0, result.fields["samples_ns"].list().size(), median_ns);

    std::vector<double> times_ns;
    for (const Value& round : rounds) {
      const size_t index = times_ns.size();
      times_ns.push_back(round.real());
      write_repetition(result, index, result.fields["round_samples"].list().at(index),
                       round.real());
    }
    write_aggregates(name, times_ns, median_ns);
  }

  void write_repetition(const Result& result, size_t index, const Value& samples, double time_ns) {
    const auto work = [&](const char* key) {
      return result.fields["work"][key].otherwise(0).real();
    };
    const double bytes = work("read_bytes") + work("write_bytes") -
                         result.metrics.cached_write_bytes.otherwise(0).real();
    Value::Map members{
        {"run_type", "iteration"}, {"repetition_index", index}, {"iterations", samples}};
    for (const auto& [key, amount] :
         {std::pair{"bytes_per_second", bytes}, {"flops_per_second", work("flops")}}) {
      if (amount > 0 && time_ns > 0) members.emplace_back(key, amount / time_ns * 1e9);
    }
    write_entry(members, time_ns);
  }

  void write_aggregates(const std::string& name, const std::vector<double>& times_ns,
                        double median) {
    const auto count = static_cast<double>(times_ns.size());
    const double mean = std::accumulate(times_ns.begin(), times_ns.end(), 0.0) / count;
    double squares = 0;
    for (const double time : times_ns) squares += (time - mean) * (time - mean);
    const double stddev = std::sqrt(squares / (count - 1));

    const auto write = [&](const char* statistic, const char* unit, double value) {
      write_entry({{"name", name + "_" + statistic},
                   {"run_type", "aggregate"},
                   {"aggregate_name", statistic},
                   {"aggregate_unit", unit},
                   {"iterations", times_ns.size()}},
                  value);
    };
    write("mean", "time", mean);
    write("median", "time", median);
    write("stddev", "time", stddev);
    write("cv", "percentage", mean > 0 ? stddev / mean : 0.0);  // The format wants a fraction.
  }

  void write_entry(const Value::Map& members, double time_ns) {
    Value entry = case_;
    for (const auto& [key, value] : members) entry.set(key, value);
    entry.set("real_time", time_ns);
    entry.set("cpu_time", time_ns);
    entry.set("time_unit", "ns");
    output_.write((std::exchange(is_first_, false) ? "\n  " : ",\n  ") + json_text(entry));
  }

  bool by_round_;
  DistinctNames names_;
  uint64_t cases_ = 0;
  Value::Map case_;  ///< What the entries of the present case share.
  std::string unmeasured_;
  bool is_first_ = true;
};

}  // namespace
}  // namespace assay::gbench

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_reporter<gbench::GbenchReport>(
      plugin, {.name = "gbench",
               .help = "Google Benchmark's JSON, for the tools that read it",
               .options = {bool_field("rounds", "an entry for each round, and their aggregates")
                               .fallback("true")}});
}
