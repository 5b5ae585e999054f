// A row for each case, sample or finding, as RFC 4180 has it. A column is named by its path in the
// document.
#include <assay/reporter.hpp>

#include "sparse_table.hpp"

namespace assay::csv {
namespace {

/// The order of the columns.
enum Section : size_t { run, identity, params, knobs, outcome, times, metrics, sensors, messages };

class CsvReport : public Report {
 public:
  CsvReport(Output output, const Value& options)
      : has_header_(options["header"] != false), output_(output) {
    if (options["separator"] == "tab") separator_ = "\t";
    if (options["separator"] == "semicolon") separator_ = ";";
  }

 protected:
  void write(const Words& cells) const { output_.write(join(cells, separator_) + "\r\n"); }

  bool has_header_;
  const char* separator_ = ",";

 private:
  Output output_;
};

class RunRows : public CsvReport {
 public:
  RunRows(Output output, const Value& options)
      : CsvReport(output, options), by_sample_(options["samples"] == true) {
    wants.set("samples", by_sample_);
    declare(identity, "", {"id", "workload", "backend", "device", "solution", "settings"});
    declare(outcome, "", {"status"});
    if (by_sample_) return;
    declare(outcome, "", {"rank", "standing", "converged", "started"});
    declare(outcome, "validation", {"verdict"});
    declare(outcome, "method", {"timer", "cache", "threads", "batch", "parallel"});
    declare(times, "time_ns",
            {"median", "ci_low", "ci_high", "min", "max", "mean", "stddev", "p95", "p99"});
    declare(times, "work", {"flops", "read_bytes", "write_bytes"});
    declare(messages, "", {"message"});
    warnings_ = table_.column("warnings", messages);
  }

  void event(std::string_view name, const Value& data) override {
    if (name == "sync") sample_ = {data["round"].count(), data["index"].count(), 0};
    if (name == "sync_end")
      pending_.push_back({sample_.round, sample_.index, data["time_ns"].real()});
    if (name == "result") add_row(data);
  }

  void finish() override {
    Words header = table_.header();
    if (by_sample_) header.insert(header.end(), {"round", "sample", "sample_ns"});
    if (has_header_) write(header);
    for (size_t row = 0; row < table_.row_count(); ++row) {
      by_sample_ ? write_samples(row) : write(table_.row(row));
    }
  }

 private:
  /// A column that is there whether or not any row fills it.
  struct Fixed {
    std::string_view within;
    std::string_view key;
    size_t column;
  };
  struct Sample {
    uint64_t round;
    uint64_t index;
    double time_ns;
  };

  /// Adds fixed columns, for those keys of the result's map `within`.
  void declare(Section section, std::string_view within, std::initializer_list<const char*> keys) {
    const std::string prefix = within.empty() ? "" : std::string(within) + ".";
    for (const char* key : keys)
      fixed_.push_back({within, key, table_.column(prefix + key, section)});
  }

  /// Maps are spread over columns, however deep.
  void spread(Section section, const std::string& path, const Value& value) {
    if (value.type() == ASSAY_VALUE_MAP) {
      std::string inner = path + ".";
      for (const auto& [key, member] : value.map())
        spread(section, inner.replace(path.size() + 1, std::string::npos, key), member);
    } else if (!value.is_null()) {
      table_.put(table_.column(path, section),
                 section == sensors ? joined_texts(value, " ") : value);
    }
  }

  /// A list of texts as one text, and anything else as it is.
  static Value joined_texts(const Value& value, std::string_view separator) {
    if (value.type() != ASSAY_VALUE_LIST) return value;
    std::string text;
    for (const Value& item : value.list()) {
      if (!item.is_text()) return value;
      text.append(text.empty() ? "" : separator).append(item.text());
    }
    return text;
  }

  void add_row(const Value& result) {
    for (const auto& [within, key, column] : fixed_)
      table_.put(column, within.empty() ? result[key] : result[within][key]);
    spread(run, "run", result["run"]);
    spread(params, "params", result["params"]);
    spread(knobs, "knobs", result["knobs"]);
    spread(outcome, "tuning", result["tuning"]);
    if (by_sample_) {
      // The samples of a case that went wrong are not times of its work.
      if (!result.has("time_ns")) pending_.clear();
      samples_.push_back(std::exchange(pending_, {}));
    } else {
      for (const std::string key : {"rms_error", "rms_tolerance"})
        spread(outcome, "validation." + key, result["validation"][key]);
      spread(metrics, "metrics", result["metrics"]);
      spread(sensors, "sensors", result["sensors"]);
      table_.put(warnings_, joined_texts(result["warnings"], "\n"));
    }
    table_.end_row();
  }

  void write_samples(size_t row) const {
    const std::string of_case = join(table_.row(row), separator_);
    if (samples_[row].empty()) write({of_case, "", "", ""});
    for (const auto& [round, index, time_ns] : samples_[row])
      write({of_case, std::to_string(round), std::to_string(index), cell_of(time_ns)});
  }

  bool by_sample_;
  SparseTable table_;
  std::vector<Fixed> fixed_;
  size_t warnings_ = 0;
  Sample sample_{};
  std::vector<Sample> pending_;
  std::vector<std::vector<Sample>> samples_;  ///< Of each row.
};

/// A row for each finding, and one for each node that has none.
class FleetRows : public CsvReport {
 public:
  using CsvReport::CsvReport;

  void event(std::string_view name, const Value& data) override {
    static const Words columns{"node",   "verdict", "device", "uuid",     "pci",   "id",
                               "metric", "value",   "median", "baseline", "reason"};
    if (name == "fleet" && has_header_) write(columns);
    if (name != "node") return;
    const Value::List alone(1, Value::Map{{"verdict", data["verdict"]}});
    for (const Value& finding : data["findings"].list().empty() ? alone : data["findings"].list()) {
      Words cells;
      for (const std::string& key : columns)
        cells.push_back(cell_of(key == "node" ? data["name"] : finding[key]));
      write(cells);
    }
  }
};

}  // namespace
}  // namespace assay::csv

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_reporter<csv::RunRows, csv::FleetRows>(
      plugin,
      {.name = "csv",
       .help = "A row for each case, sample or finding, for a spreadsheet",
       .kinds = {"run", "fleet"},
       .options = {choice_field("separator", "between cells", {"comma", "semicolon", "tab"}),
                   bool_field("header", "start with the columns' names").fallback("true"),
                   bool_field("samples", "a row for each sample instead of each case")}});
}
