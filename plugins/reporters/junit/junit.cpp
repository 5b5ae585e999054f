// One test suite with a test for each case. It keeps to the elements and attributes of the schema
// that Jenkins checks reports against, which other servers read as well.
#include <assay/reporter.hpp>
#include <assay/text.hpp>

#include "wording/cells.hpp"
#include "wording/changes.hpp"
#include "wording/excerpt.hpp"
#include "wording/headings.hpp"
#include "wording/tame.hpp"

namespace assay::junit {
namespace {

using wording::text_in;

std::string with_entities(std::string text) {
  return wording::escaped(std::move(text), "&<>\"", [](char each) {
    return each == '&' ? "&amp;" : each == '<' ? "&lt;" : each == '>' ? "&gt;" : "&quot;";
  });
}

/// With the space before it. Nothing, if the value is empty.
std::string attribute(const std::string& name, std::string_view value) {
  return value.empty() ? "" : " " + name + "=\"" + with_entities(wording::tame_line(value)) + "\"";
}

std::string element(const std::string& name, const std::string& attributes, std::string_view text) {
  return "<" + name + attributes + ">" + with_entities(wording::tame_lines(text)) + "</" + name +
         ">";
}

/// Those that are not empty, on one line.
std::string line_of(Words parts) {
  std::erase(parts, "");
  return parts.empty() ? "" : join(parts) + "\n";
}

enum class Outcome { passed, failure, error, skipped };
constexpr std::array<const char*, 4> outcome_names{"", "failure", "error", "skipped"};

struct Test {
  std::string group;
  std::string name;
  Outcome outcome = Outcome::passed;
  std::string type{};
  std::string message{};
  Value time_ns{};
  std::string output{};
};

/// The counts open the document, so the tests wait until all have come.
class TestSuite {
 public:
  void add(const Test& test) {
    const auto outcome = static_cast<size_t>(test.outcome);
    ++counts_.at(outcome);
    ++tests_;
    body_ += "    <testcase" + attribute("classname", test.group) +
             attribute("name", names_.add(test.name));
    if (test.time_ns.is_number())
      body_ += attribute("time", number_text(test.time_ns.real() / 1e9));
    body_ += ">";
    if (test.outcome != Outcome::passed) {
      const std::string summary = test.message.empty() ? test.type : wording::gist(test.message);
      body_ += element(outcome_names.at(outcome),
                       attribute("type", test.type) + attribute("message", summary), test.message);
    }
    if (!test.output.empty()) body_ += element("system-out", "", test.output);
    body_ += "</testcase>\n";
  }

  uint64_t faults() const { return count(Outcome::failure) + count(Outcome::error); }

  void write(const Output& output, const Value& run, const std::string& notes,
             const std::string& warnings) const {
    const std::string& name = text_in(run["suite"]);
    const std::string head = attribute("name", name.empty() ? "assay" : name) +
                             attribute("tests", std::to_string(tests_)) +
                             attribute("failures", std::to_string(count(Outcome::failure))) +
                             attribute("errors", std::to_string(count(Outcome::error)));
    output.write("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites" + head +
                 ">\n  <testsuite" + head +
                 attribute("skipped", std::to_string(count(Outcome::skipped))) +
                 attribute("timestamp", text_in(run["started"])) +
                 attribute("hostname", text_in(run["machine"]["name"])) + ">\n");
    output.write(body_);
    if (!notes.empty()) output.write("    " + element("system-out", "", notes) + "\n");
    if (!warnings.empty()) output.write("    " + element("system-err", "", warnings) + "\n");
    output.write("  </testsuite>\n</testsuites>\n");
  }

 private:
  uint64_t count(Outcome outcome) const { return counts_.at(static_cast<size_t>(outcome)); }

  std::string body_;
  wording::DistinctNames names_;
  std::array<uint64_t, outcome_names.size()> counts_{};
  uint64_t tests_ = 0;
};

std::string lines_from(const Value& texts, const std::string& prefix = "") {
  std::string lines;
  for (const Value& text : texts.list()) lines += prefix + text.text() + "\n";
  return lines;
}

class RunTests : public Report {
 public:
  RunTests(Output output, const Value& options) : output_(output) {
    wants.set("log_level", options["log_level"].otherwise("normal"));
  }

  void event(std::string_view name, const Value& data) override {
    if (name == "run") run_ = data;
    if (name == "log") log_ += text_in(data["level"]) + ": " + text_in(data["text"]) + "\n";
    if (name == "result") take(data);
    if (name == "run_end") write();
  }

 private:
  /// A failure is a bad answer or a bad time; an error left neither to judge.
  static Outcome outcome_of(const std::string& status) {
    if (status == "ok") return Outcome::passed;
    if (status == "skipped") return Outcome::skipped;
    return status == "wrong" || status == "missed" ? Outcome::failure : Outcome::error;
  }

  static std::string figures_of(const Value& result) {
    if (!result.has("time_ns")) return "";
    const wording::Cells cells = wording::cells_of(result, false);
    return line_of({"median " + cells.time, cells.interval, cells.arithmetic, cells.memory}) +
           line_of(cells.notes) + line_of({cells.sensors});
  }

  void take(const Value& result) {
    const std::string& status = result["status"].text();
    suite_.add({.group = text_in(result["workload"]),
                .name = wording::name_of_result(result),
                .outcome = outcome_of(status),
                .type = status,
                .message = text_in(result["message"]),
                .time_ns = result["time_ns"]["median"],
                .output = figures_of(result) + lines_from(result["warnings"], "warning: ") +
                          std::exchange(log_, {})});
  }

  void write() {
    std::string devices;
    for (const Value* run : wording::runs_in(run_)) {
      for (const Value& device : (*run)["devices"].list())
        devices += line_of(
            {text_in((*run)["label"]), text_in(device["id"]), wording::summary_of_device(device)});
    }
    // The cases that were never reached must not pass by their absence.
    if (run_["complete"] == false)
      suite_.add({"assay", "the whole run", Outcome::error, "incomplete", "the run was cut short"});
    suite_.write(output_, run_, devices, "");
  }

  Output output_;
  Value run_;
  TestSuite suite_;
  std::string log_;
};

class ComparisonTests : public Report {
 public:
  ComparisonTests(Output output, const Value& /*options*/) : output_(output) {}

  void event(std::string_view name, const Value& data) override {
    if (name == "comparison") comparison_ = data;
    if (name == "case") take(data);
    if (name == "comparison_end") write();
  }

 private:
  /// What could not be compared is skipped unless it fails: it has not passed.
  static Outcome outcome_of(const std::string& verdict, bool fails) {
    if (fails) return verdict == "broken" ? Outcome::error : Outcome::failure;
    const bool is_judged = verdict == "same" || verdict == "faster" || verdict == "slower";
    return is_judged ? Outcome::passed : Outcome::skipped;
  }

  void take(const Value& compared) {
    const std::string& id = compared["id"].text();
    const std::string& verdict = compared["verdict"].text();
    const wording::Change change = wording::change_of(compared, false);
    const auto named = [](const char* name, const std::string& figure) {
      return figure.empty() ? "" : name + figure;
    };
    const std::string figures =
        line_of({verdict, named("old ", change.old_time), named("new ", change.new_time),
                 named("new/old ", change.ratio), named("interval ", change.interval)});
    const Outcome outcome = outcome_of(verdict, compared["fails"] == true);
    const bool explains = change.ratio.empty() && !change.message.empty();
    suite_.add({.group = id.substr(0, id.find_first_of("[/")),
                .name = id,
                .outcome = outcome,
                .type = verdict,
                .message = explains ? change.message : figures + change.message,
                .time_ns = compared["new_ns"],
                .output = figures + (outcome == Outcome::passed ? change.message : "")});
  }

  void write() {
    const std::string outcome = wording::outcome_of(comparison_);
    if (comparison_["passed"] != true && suite_.faults() == 0)
      suite_.add({"assay", "the whole comparison", Outcome::error, "failed", outcome});
    suite_.write(output_, comparison_["new"],
                 outcome + "\n" + wording::terms_of(comparison_) +
                     "\nold: " + wording::title_of_run(comparison_["old"]) +
                     "\nnew: " + wording::title_of_run(comparison_["new"]) + "\n" +
                     lines_from(comparison_["notes"]),
                 lines_from(comparison_["warnings"]));
  }

  Output output_;
  Value comparison_;
  TestSuite suite_;
};

}  // namespace
}  // namespace assay::junit

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_reporter<junit::RunTests, junit::ComparisonTests>(
      plugin, {.name = "junit",
               .help = "A test for each case, as XML for a CI server",
               .kinds = {"run", "comparison"},
               .options = {choice_field("log_level", "of the messages to keep with each case",
                                        {"error", "terse", "normal", "verbose", "debug"})
                               .fallback("normal")}});
}
