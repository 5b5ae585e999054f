// The results document, written as it streams by. A line holds each key of the run, and each
// result.
#include <assay/json.hpp>
#include <assay/reporter.hpp>

namespace {

using assay::Value;

class JsonReport : public assay::Report {
 public:
  JsonReport(assay::Output output, const Value& /*options*/) : output_(output) {}

  void event(std::string_view name, const Value& data) override {
    if (name == "run") {
      output_.write("{\"format\": 1,\n \"run\": {");
      for (const auto& [key, value] : data.map()) item(text(key) + ": " + text(value));
      output_.write("},\n \"results\": [");
      is_first_ = true;
    } else if (name == "result") {
      item(text(data));
    } else if (name == "run_end") {
      output_.write("]}\n");
    }
  }

 private:
  static std::string text(const Value& value) { return assay::json_text(value); }

  void item(const std::string& json) {
    output_.write((std::exchange(is_first_, false) ? "\n  " : ",\n  ") + json);
  }

  assay::Output output_;
  bool is_first_ = true;
};

}  // namespace

ASSAY_PLUGIN(plugin) {
  assay::add_reporter<JsonReport>(
      plugin, {.name = "json", .help = "The results document, with every sample"});
}
