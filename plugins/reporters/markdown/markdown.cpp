// A report for a pull request or a ticket: the outcome first, and short enough for a comment.
#include <fmt/core.h>

#include "markup.hpp"
#include "reporting/comparison.hpp"
#include "reporting/excerpt.hpp"
#include "reporting/fleet.hpp"
#include "reporting/number_format.hpp"
#include "reporting/problem_tables.hpp"
#include "reporting/total_text.hpp"

namespace assay::markdown {
namespace {

using namespace reporting;

constexpr const char* how_to_show_all = ". `--format markdown,all=true` shows all.\n\n";

/// A part of the report with room for so many bytes. Those of one report add up to 60,000, as
/// GitHub refuses a comment of more than 65,536 characters.
class Section {
 public:
  Section(size_t room, bool shows_all, const char* noun)
      : room_(shows_all ? std::string::npos : room), noun_(noun) {}

  /// `make` gives whole lines. It is not called once the section is full.
  void add(const auto& make) {
    const std::string block = left_out_ == 0 ? make() : "";
    if (left_out_ > 0 || text_.size() + block.size() > room_) {
      ++left_out_;
    } else {
      text_ += block;
    }
  }

  /// Under that heading, unless there is nothing to show.
  std::string text(const std::string& heading = "") const {
    if (text_.empty() && left_out_ == 0) return "";
    std::string text = heading + text_;
    if (!text.ends_with("\n\n")) text += "\n";
    if (left_out_ == 0) return text;
    return text + "Not shown, to keep the report short: " + counted(left_out_, noun_) +
           how_to_show_all;
  }

 private:
  size_t room_;
  const char* noun_;
  std::string text_;
  size_t left_out_ = 0;
};

std::string item_of(const std::string& text) { return "- " + prose(text) + "\n"; }

std::string item_of(const SharedMessage& message) {
  return fmt::format("- {}{}: {}\n", code(message.first_case), message.others(),
                     prose(error_line(message.text)));
}

std::string list_of(const char* heading, const auto& items, bool shows_all, size_t room = 6000) {
  Section list(room, shows_all, "other");
  for (const auto& item : items) list.add([&] { return item_of(item); });
  return list.text(fmt::format("### {}\n\n", heading));
}

std::string message_block(const std::string& message, bool shows_all) {
  constexpr size_t most_lines = 12;
  return code_block(shows_all ? lines_of(message) : excerpt(message, most_lines));
}

std::string line_on(const Run& run) {
  return code(run.title()) + (run.is_complete ? "\n" : " **This run was cut short.**\n");
}

std::string strong(const std::string& markdown) { return "**" + markdown + "**"; }

std::string with_margin(const std::string& number, const std::string& margin) {
  return margin.empty() ? number : number + " " + margin;
}

std::string row_of(const Row& row) {
  const std::string label =
      row.mark.empty() ? code(row.label) : strong(code(row.label)) + " \\" + row.mark;
  const std::string status = row.status == "ok" ? "" : strong(prose(row.status));
  if (!row.numbers) return table_row({label, status, "", "", "", "", ""});
  const ResultText& text = *row.numbers;
  Words notes;
  if (!status.empty()) notes.push_back(status);
  for (const std::string& note : text.notes) notes.push_back(prose(note));
  if (!text.sensors.empty()) notes.push_back(prose(text.sensors));
  return table_row({label, with_margin(text.time, text.interval), text.arithmetic, text.memory,
                    text.efficiency, with_margin(text.speedup, text.speedup_interval),
                    join(notes, "; ")});
}

std::string block_of(const TotalText& total) {
  std::string text = fmt::format("{}: {}\n\n", strong(code(total.title)), prose(total.outcome));
  if (total.parts.empty()) return text;
  text += "| part | solution | times | time | share |\n| --- | --- | ---: | ---: | ---: |\n";
  for (const TotalText::Part& part : total.parts)
    text += table_row({prose(part.name), code(part.solution), part.times, part.time, part.share});
  return text + "\n";
}

class RunPage : public ProblemTablesReport {
 public:
  RunPage(Output output, const Value& options) : ProblemTablesReport(output, options, true) {}

 private:
  void show(const ProblemTable& table) override {
    constexpr const char* column_names =
        "| solution | median | arithmetic | memory | of peak | speed-up | notes |\n"
        "| --- | ---: | ---: | ---: | ---: | ---: | --- |\n";
    const auto title = [&] {
      return fmt::format("\n#### {}\n\n{}\n\n", code(table.title), prose(table.setup));
    };
    for (const Row& row : table.rows) {
      const bool is_first = &row == table.rows.data();
      rows_.add([&] { return (is_first ? title() + column_names : "") + row_of(row); });
      if (row.status == "ok") continue;
      failures_.add([&] {
        return fmt::format("**{}**: {} on {}, {}\n\n{}", prose(row.status), code(row.label),
                           code(table.title), prose(table.setup),
                           message_block(row.message, shows_all_));
      });
    }
    for (const std::string& line : table.search) {
      const bool needs_title = table.rows.empty() && &line == table.search.data();
      rows_.add([&] { return (needs_title ? title() : "\n") + prose(line) + "\n"; });
    }
    for (const SharedMessage& cause : table.causes) rows_.add([&] { return item_of(cause); });
    if (!table.other_causes.empty()) rows_.add([&] { return "- " + table.other_causes + "\n"; });
  }

  void summarise(const RunSummary& summary) override {
    Section runs(3000, shows_all_, "line");
    for (const Run& run : head().runs()) {
      runs.add([&] { return "- " + line_on(run); });
      for (const Run::Device& device : run.devices())
        runs.add([&] { return fmt::format("  - {} {}\n", code(device.id), code(device.summary)); });
    }
    Section totals(4000, shows_all_, "total");
    for (const TotalText& total : totals_of(head(), true))
      totals.add([&] { return block_of(total); });
    const Words unmet = head().unmet_requirements();
    Words outcome{summary.statuses.empty() ? "none" : prose(format_counts(summary.statuses))};
    if (!head().is_complete) outcome.emplace_back("cut short");
    if (!unmet.empty()) outcome.push_back(counted(unmet.size(), "unmet requirement"));
    output_.write("## Benchmarks: " + join(outcome, "; ") + "\n\n" + runs.text() +
                  list_of("Unmet requirements", unmet, shows_all_) +
                  list_of("Best across problems", summary.common_settings, shows_all_, 2000) +
                  list_of("Right and faster", summary.shares, shows_all_, 2000) +
                  totals.text("### Totals\n\n") + failures_.text("### Failures\n\n") +
                  rows_.text("### Results\n") +
                  list_of("Skipped", summary.skips.all(), shows_all_, 5000) +
                  list_of("Warnings", summary.warnings.all(), shows_all_, 5000));
    for (const std::string& line : summary.legend) output_.write(prose(line) + "\n");
  }

  Section failures_{12000, shows_all_, "failure"};
  Section rows_{23000, shows_all_, "row"};
};

class ComparisonPage : public ComparisonReport {
 public:
  using ComparisonReport::ComparisonReport;

 private:
  void add(const ComparedCase& compared) override {
    if (!shows_all_ && !filter_.shows(compared, head())) return;
    const CaseText text = compared.text(true);
    const bool is_long = compared.message.find('\n') != std::string::npos;
    rows_.add([&] {
      const std::string verdict = prose(compared.verdict);
      return table_row({compared.fails ? strong(verdict) : verdict, code(compared.id),
                        text.old_time, text.new_time, text.ratio, text.interval,
                        prose(is_long ? error_line(compared.message) : text.message)});
    });
    if (!is_long) return;
    messages_.add(
        [&] { return code(compared.id) + "\n\n" + message_block(text.message, shows_all_); });
  }

  void end() override {
    constexpr const char* column_names =
        "| verdict | case | old | new | new/old | interval | notes |\n"
        "| --- | --- | ---: | ---: | ---: | ---: | --- |\n";
    Section sides(3000, shows_all_, "line");
    sides.add([&] { return "- old: " + line_on(head().old_run); });
    sides.add([&] { return "- new: " + line_on(head().new_run); });
    const std::string hidden = filter_.hidden();
    output_.write("## " + head().outcome() + "\n\n" + sides.text() + prose(head().criteria()) +
                  "\n\n" + rows_.text(column_names) +
                  (hidden.empty() ? "" : "Not shown: " + prose(hidden) + how_to_show_all) +
                  messages_.text("### Messages\n\n") +
                  list_of("Warnings", head().warnings, shows_all_) +
                  list_of("Notes", head().notes, shows_all_));
  }

  CaseFilter filter_;
  Section rows_{35000, shows_all_, "case"};
  Section messages_{10000, shows_all_, "message"};
};

class FleetPage : public FleetReport {
 public:
  using FleetReport::FleetReport;

 private:
  void add(const Node& node) override {
    for (const DeviceFindings& about : node.findings_by_device(head())) {
      const Finding& worst = about.worst();
      rows_.add([&] {
        return table_row({code(node.name), code(about.device), prose(worst.verdict),
                          code(about.identity()), code(worst.id), prose(error_line(worst.reason)),
                          std::to_string(about.findings.size())});
      });
    }
  }

  void end() override {
    constexpr const char* column_names =
        "| node | device | verdict | which | worst case | why | findings |\n"
        "| --- | --- | --- | --- | --- | --- | ---: |\n";
    Section top(15000, shows_all_, "line");
    top.add([&] { return code(head().title()) + "\n\n"; });
    if (!head().hostlist.empty())
      top.add([&] { return "The nodes that are not ok:\n\n" + code_block({head().hostlist}); });
    output_.write("## " + prose(head().outcome()) + "\n\n" + top.text() + rows_.text(column_names) +
                  list_of("Notes", head().notes, shows_all_));
  }

  Section rows_{39000, shows_all_, "row"};
};

}  // namespace
}  // namespace assay::markdown

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_reporter<markdown::RunPage, markdown::ComparisonPage, markdown::FleetPage>(
      plugin, {.name = "markdown",
               .help = "Tables for a pull request or a job's summary",
               .kinds = {"run", "comparison", "fleet"},
               .options = {bool_field("all", "show everything, however long that makes it")}});
}
