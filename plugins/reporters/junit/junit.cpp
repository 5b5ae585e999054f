// A test for each case of a run or a comparison, and for each node of a fleet.
#include <fmt/core.h>

#include "reporting/comparison.hpp"
#include "reporting/excerpt.hpp"
#include "reporting/fleet.hpp"
#include "reporting/result_text.hpp"
#include "test_suite.hpp"

namespace assay::junit {
namespace {

using namespace reporting;

/// Those that are not empty, on one line.
std::string line_of(Words parts) {
  std::erase(parts, "");
  return parts.empty() ? "" : join(parts) + "\n";
}

std::string lines_from(const Words& texts, const char* prefix = "") {
  std::string lines;
  for (const std::string& text : texts) lines += prefix + text + "\n";
  return lines;
}

class RunTests : public RunReport {
 public:
  RunTests(Output output, const Value& options) : RunReport(output, options) {
    wants.set("log_level", options["log_level"].otherwise("normal"));
  }

  void event(std::string_view name, const Value& data) override {
    if (name == "log") log_ += text_in(data["level"]) + ": " + text_in(data["text"]) + "\n";
    RunReport::event(name, data);
  }

 private:
  /// A failure is a bad answer or a bad time; an error left neither to judge.
  static Outcome outcome_of(const std::string& status) {
    if (status == "ok") return Outcome::passed;
    if (status == "skipped") return Outcome::skipped;
    return status == "wrong" || status == "missed" ? Outcome::failure : Outcome::error;
  }

  static std::string numbers_of(const Result& result) {
    if (!result.has_time) return "";
    const ResultText text = text_of(result, false);
    return line_of({"median " + text.time, text.interval, text.arithmetic, text.memory}) +
           line_of(text.notes) + line_of({text.sensors});
  }

  void add(const Result& result) override {
    suite_.add({.group = result.workload,
                .name = result.name(),
                .outcome = outcome_of(result.status),
                .type = result.status,
                .message = result.message,
                .time_ns = result.time_ns.median,
                .output = numbers_of(result) + lines_from(result.warnings, "warning: ") + log_});
    log_.clear();
  }

  void end() override {
    std::string devices;
    for (const Run& run : head().runs()) {
      for (const auto& [id, summary] : run.devices()) devices += line_of({run.label, id, summary});
    }
    if (const Words unmet = head().unmet_requirements(); !unmet.empty())
      suite_.add({"assay", "the requirements", Outcome::failure, "unmet", join(unmet, "\n")});
    // The cases that were never reached must not pass by their absence.
    if (!head().is_complete)
      suite_.add({"assay", "the whole run", Outcome::error, "incomplete", "the run was cut short"});
    suite_.write(output_, head(), devices, "");
  }

  TestSuite suite_;
  std::string log_;
};

class ComparisonTests : public ComparisonReport {
 public:
  using ComparisonReport::ComparisonReport;

 private:
  /// What could not be compared is skipped unless it fails: it has not passed.
  static Outcome outcome_of(const std::string& verdict, bool fails) {
    if (fails) return verdict == "broken" ? Outcome::error : Outcome::failure;
    const bool is_judged = verdict == "same" || verdict == "faster" || verdict == "slower";
    return is_judged ? Outcome::passed : Outcome::skipped;
  }

  void add(const ComparedCase& compared) override {
    const CaseText text = compared.text(false);
    const auto named = [](const char* name, const std::string& number) {
      return number.empty() ? "" : name + number;
    };
    const std::string numbers =
        line_of({compared.verdict, named("old ", text.old_time), named("new ", text.new_time),
                 named("new/old ", text.ratio), named("interval ", text.interval)});
    const Outcome outcome = outcome_of(compared.verdict, compared.fails);
    const bool has_only_message = text.ratio.empty() && !text.message.empty();
    suite_.add({.group = compared.id.substr(0, compared.id.find_first_of("[/")),
                .name = compared.id,
                .outcome = outcome,
                .type = compared.verdict,
                .message = has_only_message ? text.message : numbers + text.message,
                .time_ns = compared.new_ns,
                .output = numbers + (outcome == Outcome::passed ? text.message : "")});
  }

  void end() override {
    // A server shows skipped tests as a success, so unsure cases alone would look like a pass.
    if (!head().passed && !suite_.has_faults()) {
      suite_.add({"assay", "the whole comparison", Outcome::error,
                  head().is_inconclusive ? "inconclusive" : "failed", head().outcome()});
    }
    const Words heading{head().outcome(), head().criteria(), "old: " + head().old_run.title(),
                        "new: " + head().new_run.title()};
    suite_.write(output_, head().new_run, lines_from(heading) + lines_from(head().notes),
                 lines_from(head().warnings));
  }

  TestSuite suite_;
};

class FleetTests : public FleetReport {
 public:
  using FleetReport::FleetReport;

 private:
  void add(const Node& node) override {
    Words summary;
    std::string evidence;
    for (const DeviceFindings& about : node.findings_by_device(head())) {
      summary.push_back(about.device.empty() ? error_line(about.worst().reason)
                                             : about.device + " " + about.worst().verdict);
      evidence += line_of({about.device, about.identity()});
      for (const Finding& finding : about.findings) {
        const std::string where = finding.id.empty() ? "" : " in " + sanitized_line(finding.id);
        evidence += fmt::format("- {}{}: {}\n", finding.verdict, where, finding.reason);
      }
    }
    const Outcome not_ok = node.verdict == "missing" ? Outcome::error : Outcome::failure;
    suite_.add({.group = "nodes",
                .name = node.name,
                .outcome = node.verdict == "ok" ? Outcome::passed : not_ok,
                .type = node.verdict,
                .message = evidence,
                .summary = join(summary, "; ")});
  }

  void end() override {
    if (!head().passed && !suite_.has_faults())
      suite_.add({"assay", "the whole fleet", Outcome::error, "failed", head().outcome()});
    Words heading{head().title(), head().outcome()};
    if (!head().hostlist.empty()) heading.push_back("not ok: " + head().hostlist);
    suite_.write(output_, Run{head().fields}, lines_from(heading), lines_from(head().notes));
  }

  TestSuite suite_;
};

}  // namespace
}  // namespace assay::junit

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_reporter<junit::RunTests, junit::ComparisonTests, junit::FleetTests>(
      plugin, {.name = "junit",
               .help = "A test for each case or node, as XML for a CI server",
               .kinds = {"run", "comparison", "fleet"},
               .options = {choice_field("log_level", "of the messages to keep with each case",
                                        {"error", "terse", "normal", "verbose", "debug"})
                               .fallback("normal")}});
}
