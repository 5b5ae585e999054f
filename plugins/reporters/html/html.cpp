// One page that works offline. This side only streams the data into it; page/ draws the report.
#include <algorithm>
#include <optional>

#include <assay/reporter.hpp>

#include "compact_json.hpp"
#include "downsampling.hpp"
#include "node_summary.hpp"

namespace assay::html {
namespace {

/// The page without its data: markup, style, scripts and the chart library.
constexpr const char* page_text =
#include "template.inc"
    ;
constexpr std::string_view data_marker = "{{data}}";

/// The cases of a page share this many samples, and as many readings, so that it stays small.
constexpr size_t points_in_a_page = 300'000;
constexpr size_t fewest_points = 18;
constexpr size_t most_points = 2000;
constexpr size_t most_bins = 48;

bool is_among(std::string_view key, std::initializer_list<std::string_view> keys) {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

size_t within_limits(size_t points) { return std::clamp(points, fewest_points, most_points); }

size_t count_or_one(const Value& count) {
  return count.is_integer() ? std::max<size_t>(count.count(), 1) : 1;
}

/// A case with no time keeps its sensors' columns, but no rates.
Value downsampled_series(const Value& series, bool has_time, size_t points) {
  Value columns;
  for (const auto& [name, column] : series.map()) {
    if (!has_time && is_among(name, {"gflops", "gbps"})) continue;
    columns.set(name, downsampled(column.list(), within_limits(points / series.map().size())));
  }
  return columns;
}

/// The median of a candidate that a search timed and dropped; null for any other case.
Value unchecked_time_of(const Value& result) {
  if (result["tuning"] != "screened" || result["status"] != "skipped") return {};
  Value::List samples = result["samples_ns"].list();
  if (samples.empty()) return {};
  std::ranges::sort(samples, {}, &Value::real);
  return (samples[(samples.size() - 1) / 2].real() + samples[samples.size() / 2].real()) / 2;
}

class HtmlReport : public Report {
 public:
  HtmlReport(Output output, const Value& /*options*/) : output_(output) {}

  void event(std::string_view name, const Value& data) override {
    if (name == "fleet") node_summary_.emplace(data);
    if (is_among(name, {"run", "comparison", "fleet", "history", "links"})) {
      output_.write(page_.substr(0, page_.find(data_marker)));
      output_.write(R"({"kind": ")" + std::string(name) + R"(", "head": )");
      output_.write(json_.encode(data));
      output_.write(R"(, "cases": [0)");
    } else if (name == "problem") {
      problem_ = data;
      contest_ = contest_.count() + 1;
    } else if (name == "result") {
      write_result(data);
    } else if (name == "case") {
      write_case(json_.encode(data));
    } else if (name == "node" && node_summary_) {
      write_case(json_.encode(node_summary_->of({data})));
    } else if (name == "node") {
      members_.clear();
      for (const auto& [key, value] : data.map()) members_.push_back({key, &value, Digits::six});
      write_case(json_.encode(members_));
    } else if (is_among(name,
                        {"run_end", "comparison_end", "fleet_end", "history_end", "links_end"})) {
      output_.write("],\n" + json_.tables() + "}");
      output_.write(page_.substr(page_.find(data_marker) + data_marker.size()));
    }
  }

 private:
  void write_case(std::string_view encoded) {
    output_.write(",\n");
    output_.write(encoded);
  }

  /// The result as it came, with its long lists downsampled.
  void write_result(const Value& result) {
    const bool has_time = result.has("time_ns");
    const size_t points =
        points_in_a_page / count_or_one(problem_["count"]) / count_or_one(problem_["results"]);
    const Value::List& all_samples = result["samples_ns"].list();
    const Value samples = has_time ? downsampled(all_samples, within_limits(points)) : Value();
    const Value bins =
        has_time ? histogram(all_samples, std::min(most_bins, within_limits(points) / 2)) : Value();
    const Value series = downsampled_series(result["series"], has_time, points);
    const Value unchecked_ns = unchecked_time_of(result);

    members_ = {{"contest", &contest_},
                {"problem", &problem_["id"]},
                {"settings", &problem_["settings"]},
                {"samples", &samples, Digits::six},
                {"histogram", &bins, Digits::six},
                {"series", &series, Digits::six},
                {"unchecked_ns", &unchecked_ns, Digits::six}};
    for (const auto& [key, value] : result.map()) {
      if (is_among(key, {"problem", "settings", "samples_ns", "warmup_ns", "series"})) continue;
      const bool is_timing = is_among(key, {"time_ns", "metrics", "round_medians_ns", "roofline"});
      if (is_timing && !has_time) continue;
      members_.push_back({key, &value, is_timing || key == "sensors" ? Digits::six : Digits::all});
    }
    write_case(json_.encode(members_));
  }

  Output output_;
  std::string_view page_ = page_text;
  CompactJson json_;
  std::optional<NodeSummary> node_summary_;
  Value problem_;
  Value contest_ = 0;  ///< Numbers the groups whose cases are ranked together.
  std::vector<Member> members_;
};

}  // namespace
}  // namespace assay::html

ASSAY_PLUGIN(plugin) {
  assay::add_reporter<assay::html::HtmlReport>(
      plugin, {.name = "html",
               .help = "One page that works offline, with charts and a table to sort and filter",
               .kinds = {"run", "comparison", "fleet", "history", "links"}});
}
