// Google Benchmark's JSON, with rounds as repetitions.
//
// Its readers take every entry of `benchmarks` for a time, even one that is marked as an error, so
// cases without a time are listed apart. They also insist on a `cpu_time`, which assay does not
// measure: it repeats `real_time`.
#include <cmath>
#include <numeric>

#include <assay/reporter.hpp>

#include "common/json.hpp"
#include "wording/headings.hpp"
#include "wording/sanitize.hpp"

namespace assay::gbench {
namespace {

using wording::text_in;

Value context_of(const Value& run) {
  Value context = Value::Map{{"executable", "assay"}};
  const auto copy = [&](const char* key, const Value& value) {
    if (!value.is_null()) context.set(key, value);
  };
  copy("date", run["started"]);
  copy("host_name", run["machine"]["name"]);
  copy("assay_version", run["version"]);
  copy("assay_suite", run["suite"]);
  context.set("assay_complete", run["complete"] == false ? "false" : "true");
  context.set("assay_cpu_time", "not measured; it repeats real_time");
  return context;
}

class GbenchReport : public Report {
 public:
  GbenchReport(Output output, const Value& options)
      : output_(output), by_round_(options["rounds"] != false) {}

  void event(std::string_view name, const Value& data) override {
    if (name == "run")
      output_.write("{\"context\": " + json_text(context_of(data)) + ",\n \"benchmarks\": [");
    if (name == "result") take(data);
    if (name == "run_end") output_.write("],\n \"assay_unmeasured\": [" + unmeasured_ + "]}\n");
  }

 private:
  /// What the entries of one case share.
  struct Family {
    std::string name;
    std::string members;  ///< As JSON.
    double flops = 0;
    double bytes = 0;
  };

  void take(const Value& result) {
    const std::string name = names_.add(wording::name_of_result(result));
    if (!result.has("time_ns")) {
      unmeasured_ += unmeasured_.empty() ? "\n  " : ",\n  ";
      unmeasured_ += json_text(Value::Map{
          {"name", name}, {"status", result["status"]}, {"message", text_in(result["message"])}});
      return;
    }

    const Value::List& rounds = result["round_medians_ns"].list();
    const size_t repetitions = by_round_ ? std::max<size_t>(rounds.size(), 1) : 1;
    const Value& work = result["work"];
    const Family family{
        name,
        member("family_index", families_++) + member("per_family_instance_index", 0) +
            member("run_name", name) + member("repetitions", repetitions) +
            member("threads", result["method"]["threads"].otherwise(1)),
        work["flops"].otherwise(0).real(),
        work["read_bytes"].otherwise(0).real() + work["write_bytes"].otherwise(0).real() -
            result["metrics"]["cached_write_bytes"].otherwise(0).real()};
    const double median_ns = result["time_ns"]["median"].real();
    if (repetitions == 1)
      return write_repetition(family, 0, result["samples_ns"].list().size(), median_ns);

    std::vector<double> times_ns;
    for (const Value& round : rounds) {
      const size_t index = times_ns.size();
      times_ns.push_back(round.real());
      write_repetition(family, index, result["round_samples"].list().at(index), round.real());
    }
    write_aggregates(family, times_ns, median_ns);
  }

  static std::string member(const char* key, const Value& value) {
    return std::string(",\"") + key + "\":" + json_text(value);
  }

  static std::string rates_of(const Family& family, double time_ns) {
    const auto rate = [&](const char* key, double amount) {
      return amount > 0 && time_ns > 0 ? member(key, amount / time_ns * 1e9) : "";
    };
    return rate("bytes_per_second", family.bytes) + rate("flops_per_second", family.flops);
  }

  void write_repetition(const Family& family, size_t index, const Value& samples, double time_ns) {
    write_entry(family.name,
                family.members + member("run_type", "iteration") +
                    member("repetition_index", index) + member("iterations", samples) +
                    rates_of(family, time_ns),
                time_ns);
  }

  void write_aggregates(const Family& family, const std::vector<double>& times_ns, double median) {
    const auto count = static_cast<double>(times_ns.size());
    const double mean = std::accumulate(times_ns.begin(), times_ns.end(), 0.0) / count;
    double squares = 0;
    for (const double time : times_ns) squares += (time - mean) * (time - mean);
    const double stddev = std::sqrt(squares / (count - 1));

    const auto write = [&](const std::string& statistic, const char* unit, double value) {
      write_entry(family.name + "_" + statistic,
                  family.members + member("run_type", "aggregate") +
                      member("aggregate_name", statistic) + member("aggregate_unit", unit) +
                      member("iterations", times_ns.size()),
                  value);
    };
    write("mean", "time", mean);
    write("median", "time", median);
    write("stddev", "time", stddev);
    write("cv", "percentage", mean > 0 ? stddev / mean : 0.0);  // A fraction, for all its unit.
  }

  void write_entry(const std::string& name, const std::string& members, double time_ns) {
    const std::string time = json_text(time_ns);
    entry_ = std::exchange(is_first_, false) ? "\n  " : ",\n  ";
    entry_.append("{\"name\":").append(json_text(name)).append(members);
    entry_.append(",\"real_time\":").append(time).append(",\"cpu_time\":").append(time);
    output_.write(entry_.append(",\"time_unit\":\"ns\"}"));
  }

  Output output_;
  bool by_round_;
  wording::DistinctNames names_;
  uint64_t families_ = 0;
  std::string entry_;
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
