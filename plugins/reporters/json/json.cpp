// The document of a run, a comparison, a fleet, its links or a history, written as it streams by.
// A line holds each key of the head, and each result, case or node.
#include "common/json.hpp"

#include <assay/reporter.hpp>

namespace {

using assay::json_text;
using assay::Value;

class JsonReport : public assay::Report {
 public:
  JsonReport(assay::Output output, const Value& /*options*/) : output_(output) {}

  void event(std::string_view name, const Value& data) override {
    if (name == "run") open_run(data);
    if (name == "comparison" || name == "history") open(data, "cases");
    if (name == "fleet" || name == "links") open(data, "nodes");
    if (name == "result" || name == "case" || name == "node") item(json_text(data));
    if (name == "run_end" || name == "comparison_end" || name == "fleet_end" ||
        name == "history_end" || name == "links_end")
      output_.write("]}\n");
  }

 private:
  void open_run(const Value& run) {
    output_.write("{\"format\": 1,\n \"run\": {");
    for (const auto& [key, value] : run.map()) item(json_text(key) + ": " + json_text(value));
    output_.write("},\n \"results\": [");
    is_first_ = true;
  }

  void open(const Value& head, std::string_view list) {
    output_.write("{\"format\": 1,\n");
    for (const auto& [key, value] : head.map()) {
      if (key != "format") output_.write(" " + json_text(key) + ": " + json_text(value) + ",\n");
    }
    output_.write(" " + json_text(list) + ": [");
  }

  void item(const std::string& json) {
    output_.write(std::exchange(is_first_, false) ? "\n  " : ",\n  ");
    output_.write(json);
  }

  assay::Output output_;
  bool is_first_ = true;
};

}  // namespace

ASSAY_PLUGIN(plugin) {
  assay::add_reporter<JsonReport>(plugin,
                                  {.name = "json",
                                   .help = "The whole document, with every sample",
                                   .kinds = {"run", "comparison", "fleet", "history", "links"}});
}
