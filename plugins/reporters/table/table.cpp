// A report for a terminal. The outcome comes last, where the terminal leaves it in view.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "history_table.hpp"
#include "links_table.hpp"
#include "reporting/comparison.hpp"
#include "reporting/fleet.hpp"
#include "reporting/number_format.hpp"
#include "reporting/problem_tables.hpp"
#include "reporting/total_text.hpp"
#include "terminal.hpp"

namespace assay::table {
namespace {

using namespace reporting;
using enum Style;

constexpr const char* cut_short = "This run was cut short.";

/// A table for each problem, with the fastest first and the causes of failures beneath.
class RunTable : public ProblemTablesReport {
 public:
  RunTable(Output output, const Value& options)
      : ProblemTablesReport(output, options, output.unicode()) {}

 private:
  static constexpr size_t label_end = 23;
  static constexpr size_t time_end = 31;

  void begin() override {
    for (const Run& run : head().runs()) {
      out_.name(0, run.title(), bold);
      for (const auto& [id, summary] : run.devices()) {
        out_.label(0, label_end, id + "  ");
        out_.name(out_.column(), summary, faint);
      }
      if (!run.is_complete) out_.paragraph(0, cut_short, red);
    }
  }

  void show(const ProblemTable& table) override {
    out_.end_line();
    if (std::exchange(is_first_table_, false)) {
      out_.put("  solution", faint);
      print_columns({"median", "95% CI", "arithmetic", "memory", "of peak", "speed-up", "", {}, ""},
                    faint);
    }
    if (width_of(table.title) + 2 + width_of(table.setup) <= line_width) {
      out_.put(table.title + "  ", bold);
    } else {
      out_.name(0, table.title, bold);
    }
    out_.name(2, table.setup, faint);

    std::string_view above;
    for (const Row& row : table.rows) {
      print_row(row, row.message == above && !shows_all_);
      above = row.message;
    }
    any_omitted_ |= table.omits_candidates;
    for (const std::string& line : table.search) out_.paragraph(2, line, faint);
    for (const SharedMessage& cause : table.causes) {
      out_.name(4, cause.first_case + cause.others());
      out_.paragraph(6, cause.text, red);
    }
    if (!table.other_causes.empty()) out_.paragraph(4, table.other_causes);
  }

  void summarise(const RunSummary& summary) override {
    out_.list("Best across problems", summary.common_settings, plain);
    print_messages("Skipped", summary.skips, bold);
    print_messages("Warnings", summary.warnings, yellow);
    out_.list("Right and faster", summary.shares, bold);
    if (!summary.legend.empty()) out_.end_line();
    for (const std::string& line : summary.legend) out_.paragraph(0, line, faint);
    if (any_omitted_) out_.paragraph(0, "--format table,all=true shows every candidate.", faint);
    for (const TotalText& total : totals_of(head(), output_.unicode())) print_total(total);
    out_.list("Unmet requirements", head().unmet_requirements(), red);
  }

  void print_total(const TotalText& total) {
    out_.end_line();
    out_.name(0, total.title + ": " + total.outcome, total.parts.empty() ? yellow : bold);
    if (!total.parts.empty()) print_part({"part", "solution", "times", "time", "share", 0}, faint);
    for (const TotalText::Part& part : total.parts) print_part(part, plain);
  }

  void print_part(const TotalText::Part& part, Style style) {
    constexpr double longest_bar = 26;
    out_.label(2, time_end, part.name, style);
    out_.put_right_aligned(46, part.solution, style);
    out_.put_right_aligned(54, part.times, faint);
    out_.put_right_aligned(64, part.time, style);
    out_.put_right_aligned(72, part.share, style);
    for (long cell = 0; cell < std::lround(longest_bar * part.fraction); ++cell) {
      if (cell == 0) out_.put("  ");
      out_.put(output_.unicode() ? "\u2588" : "#");
    }
    out_.end_line();
  }

  void print_row(const Row& row, bool repeats_message) {
    out_.put(row.mark.empty() ? "  " : row.mark + " ", green);
    out_.label(2, label_end, row.label, row.mark.empty() ? plain : green);
    if (!row.numbers) {
      out_.put_right_aligned(time_end, row.status, red);
      if (repeats_message && !row.message.empty()) out_.put("  as above", faint);
      out_.end_line();
      if (!repeats_message) out_.message(4, row.message, shows_all_, red);
      return;
    }
    const ResultText& text = *row.numbers;
    print_columns(text, plain);
    if (!text.notes.empty()) out_.paragraph(4, join(text.notes, "; "), faint);
    if (!text.sensors.empty())
      out_.paragraph(4, text.sensors, text.has_sensor_alert ? yellow : faint);
    if (row.status != "ok") out_.paragraph(4, row.status + ": " + row.message, yellow);
  }

  void print_columns(const ResultText& text, Style style) {
    out_.put_right_aligned(time_end, text.time, text.time.starts_with('~') ? yellow : style);
    out_.put_right_aligned(39, text.interval, faint);
    out_.put_right_aligned(56, text.arithmetic, style);
    out_.put_right_aligned(69, text.memory, style);
    out_.put_right_aligned(81, text.efficiency, faint);
    out_.put_right_aligned(92, text.speedup, style);
    out_.put_right_aligned(line_width, text.speedup_interval, faint);
    out_.end_line();
  }

  void print_messages(const char* heading, const SharedMessages& messages, Style style) {
    if (!messages.all().empty()) out_.section(heading, style);
    for (const SharedMessage& message : messages.all()) {
      out_.name(2, message.first_case + message.others());
      out_.message(4, message.text, shows_all_, faint);
    }
  }

  Terminal out_{output_};
  bool is_first_table_ = true;
  bool any_omitted_ = false;
};

/// A row for each case that the filter shows.
class ComparisonTable : public ComparisonReport {
 public:
  using ComparisonReport::ComparisonReport;

 private:
  static constexpr size_t id_start = 9;
  static constexpr size_t id_end = 56;

  static Style style_of(const ComparedCase& compared) {
    if (compared.fails) return red;
    if (compared.verdict == "faster") return green;
    return compared.verdict == "same" || compared.verdict == "new" ? faint : yellow;
  }

  void begin() override {
    for (const auto& [side, run] : {std::pair{"old", head().old_run}, {"new", head().new_run}}) {
      out_.put(side, faint);
      out_.name(5, run.title(), bold);
      if (!run.is_complete) out_.paragraph(5, cut_short, red);
    }
  }

  void add(const ComparedCase& compared) override {
    if (!shows_all_ && !filter_.shows(compared, head())) return;
    if (std::exchange(is_first_row_, false)) {
      out_.end_line();
      out_.put("verdict  case", faint);
      print_columns({"old", "new", "new/old", "interval", ""}, faint, faint);
    }
    const CaseText text = compared.text(output_.unicode());
    const Style style = style_of(compared);
    out_.put(compared.verdict, style);
    if (text.old_time.empty() && text.new_time.empty() && text.ratio.empty()) {
      out_.name(id_start, compared.id);
    } else {
      out_.label(id_start, id_end, compared.id);
      print_columns(text, plain, style);
    }
    out_.message(id_start + 2, text.message, shows_all_, style);
  }

  void end() override {
    if (const std::string hidden = filter_.hidden(); !hidden.empty())
      out_.section("Not shown: " + hidden + ". --format table,all=true shows every case.", faint);
    out_.list("Notes", head().notes, bold);
    out_.list("Warnings", head().warnings, yellow);
    out_.section(head().criteria(), faint);
    const Style not_passed = head().is_inconclusive ? yellow : red;
    out_.paragraph(0, head().outcome(), head().passed ? green : not_passed);
  }

  void print_columns(const CaseText& text, Style style, Style ratio_style) {
    out_.put_right_aligned(65, text.old_time, style);
    out_.put_right_aligned(74, text.new_time, style);
    out_.put_right_aligned(83, text.ratio, ratio_style);
    out_.put_right_aligned(line_width, text.interval, faint);
    out_.end_line();
  }

  Terminal out_{output_};
  CaseFilter filter_;
  bool is_first_row_ = true;
};

/// The nodes that are not ok, with the devices at fault and the evidence.
class FleetTable : public FleetReport {
 public:
  using FleetReport::FleetReport;

 private:
  static constexpr size_t name_start = 9;
  static constexpr size_t id_end = 68;

  static Style style_of(std::string_view verdict) {
    return verdict == "slow" || verdict == "differs" ? yellow : red;
  }

  void begin() override {
    constexpr uint64_t few_nodes = 10;
    if (!shows_all_) most_findings_ = head().nodes_not_ok() <= few_nodes ? 3 : 1;
    out_.name(0, head().title(), bold);
    out_.paragraph(0, head().outcome(), head().passed ? green : red);
  }

  void add(const Node& node) override {
    if (node.verdict == "ok") return;
    out_.end_line();
    out_.put(node.verdict + " ", style_of(node.verdict));
    out_.name(name_start, node.name, bold);
    for (const DeviceFindings& device : node.findings_by_device(head())) print_findings(device);
  }

  void end() override {
    if (any_omitted_) out_.section("--format table,all=true shows every finding.", faint);
    for (const Value& group : head().groups) print_group({group});
    out_.list("Notes", head().notes, bold);
    if (head().hostlist.empty()) return out_.section("No node is named.", faint);
    out_.section("The nodes that are not ok:", red);
    out_.put(head().hostlist);  // On one line however long it is, so that it can be copied.
    out_.end_line();
  }

  void print_findings(const DeviceFindings& about) {
    const std::string identity = about.identity();
    const bool is_device = !about.device.empty() || !identity.empty();
    if (is_device) {
      out_.label(name_start, line_width / 2, about.device + "  ", style_of(about.worst().verdict));
      out_.name(std::max(out_.column(), name_start), identity);
    }
    const size_t indent = name_start + (is_device ? 2 : 0);
    for (size_t index = 0; index < std::min(most_findings_, about.findings.size()); ++index) {
      const Finding& finding = about.findings[index];
      if (!finding.id.empty()) out_.name(indent, finding.id, faint);
      out_.message(indent + (finding.id.empty() ? 0 : 2), finding.reason, shows_all_, plain);
    }
    if (const std::string rest = about.rest(most_findings_); !rest.empty()) {
      out_.paragraph(indent, rest, faint);
      any_omitted_ = true;
    }
  }

  void print_group(const DeviceGroup& group) {
    const std::string title = fmt::format("{} on {}, {}", group.name, group.backend,
                                          counted(group.devices.count(), "device"));
    out_.end_line();
    out_.label(0, id_end, title, bold);
    print_columns("median", "spread", "devices", faint);
    for (const Value& fields : group.cases) {
      const DeviceGroup::Case each{fields};
      out_.label(2, id_end, each.id);
      print_columns(format_metric(each.median, each.metric), format_percent(each.spread),
                    std::to_string(each.devices), plain);
    }
  }

  void print_columns(std::string_view median, std::string_view spread, std::string_view devices,
                     Style style) {
    out_.put_right_aligned(82, median, style);
    out_.put_right_aligned(91, spread, style);
    out_.put_right_aligned(line_width, devices, style);
    out_.end_line();
  }

  Terminal out_{output_};
  size_t most_findings_ = SIZE_MAX;  ///< That are shown for each device.
  bool any_omitted_ = false;
};

}  // namespace
}  // namespace assay::table

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_reporter<table::RunTable, table::ComparisonTable, table::FleetTable, table::HistoryTable,
               table::LinksTable>(
      plugin,
      {.name = "table",
       .help = "Each problem's solutions side by side, for a terminal",
       .kinds = {"run", "comparison", "fleet", "history", "links"},
       .options = {bool_field("all", "show every case or finding, and every line of a message")}});
}
