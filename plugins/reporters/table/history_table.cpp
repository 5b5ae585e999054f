#include "history_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <vector>

#include <fmt/core.h>

#include "reporting/number_format.hpp"

namespace assay::table {
namespace {

constexpr size_t case_start = 9;
constexpr size_t case_end = 56;
constexpr size_t sparkline_width = 20;

/// Each mark is the median of its share of the runs. The marks span at least 20%, so that noise
/// looks flat.
std::string sparkline(const Value::List& times_ns, bool unicode) {
  constexpr std::array blocks{"\u2581", "\u2582", "\u2583", "\u2584",
                              "\u2585", "\u2586", "\u2587", "\u2588"};
  constexpr std::array plain_marks{"_", "_", "-", "-", "=", "=", "#", "#"};
  const size_t width = std::min(times_ns.size(), sparkline_width);
  std::vector<double> marks;
  for (size_t mark = 0; mark < width; ++mark) {
    std::vector<double> share;
    for (size_t at = mark * times_ns.size() / width; at < (mark + 1) * times_ns.size() / width;
         ++at)
      share.push_back(std::log(times_ns[at].real()));
    std::ranges::sort(share);
    marks.push_back(share[share.size() / 2]);
  }
  if (marks.empty()) return "";
  const auto [least, most] = std::ranges::minmax(marks);
  std::string line;
  for (const double mark : marks) {
    const double height = 7 * (mark - least) / std::max(most - least, 0.2);
    line += (unicode ? blocks : plain_marks).at(static_cast<size_t>(std::lround(height)));
  }
  return line;
}

std::string change_text(const Value& ratio) {
  return ratio.is_number() ? fmt::format("{:+.1f}%", 100 * (ratio.real() - 1)) : "";
}

Style history_style(const CaseHistory& each) {
  if (each.fails) return Style::red;
  if (each.verdict == "faster") return Style::green;
  return each.verdict == "steady" ? Style::faint : Style::yellow;
}

}  // namespace

void HistoryTable::begin() {
  const Value::List& runs = head().runs;
  if (runs.empty()) return;
  std::set<std::string> machines;
  for (const Value& run : runs) machines.insert(run["machine"].text());
  has_many_machines_ = machines.size() > 1;
  has_many_suites_ = std::ranges::any_of(
      runs, [&](const Value& run) { return run["suite"] != runs.front()["suite"]; });
  out_.name(
      0,
      fmt::format("{} on {}, from {} to {}", counted(runs.size(), "run"),
                  has_many_machines_ ? counted(machines.size(), "machine") : *machines.begin(),
                  runs.front()["started"].text(), runs.back()["started"].text()),
      Style::bold);
  out_.end_line();
  out_.put("verdict  case", Style::faint);
  out_.put_right_aligned(61, "runs", Style::faint);
  out_.put_right_aligned(82, "time", Style::faint);
  out_.put_right_aligned(91, "newest", Style::faint);
  out_.put_right_aligned(line_width, "overall", Style::faint);
  out_.end_line();
}

void HistoryTable::add(const CaseHistory& each) {
  constexpr size_t most_of_a_verdict = 40;
  constexpr size_t most_steps = 4;
  if (!shows_all_ && !each.fails && ++shown_[each.verdict] > most_of_a_verdict) {
    ++hidden_[each.verdict];
    return;
  }
  const Style style = history_style(each);
  out_.put(each.verdict, style);
  Words name;
  if (has_many_machines_) name.push_back(each.machine);
  if (has_many_suites_) name.push_back(each.suite);
  name.push_back(each.id);
  out_.label(case_start, case_end, join(name, " "));
  out_.put_right_aligned(61, std::to_string(each.times_ns.size()), Style::faint);
  out_.put_right_aligned(82, sparkline(each.times_ns, output_.unicode()));
  out_.put_right_aligned(91, reporting::format_time(each.fields["time_ns"], output_.unicode()));
  out_.put_right_aligned(line_width, change_text(each.fields["ratio"]), style);
  out_.end_line();
  out_.message(case_start + 2, each.message, shows_all_, style);

  size_t passed_over = 0;
  for (size_t index = 0; index < each.steps.size(); ++index) {
    const bool holds = each.steps[index]["holds"] == true;
    if (shows_all_ || holds || index + most_steps >= each.steps.size()) {
      print_step(each.steps[index], holds ? Style::plain : Style::faint);
    } else {
      ++passed_over;
    }
  }
  if (passed_over > 0) {
    out_.paragraph(case_start + 2,
                   fmt::format("and {}, since undone", counted(passed_over, "step")), Style::faint);
  }
  if (each.failures > 0) {
    out_.paragraph(case_start + 2,
                   fmt::format("it failed in {} of {}", each.failures,
                               counted(each.failures + each.times_ns.size(), "run")),
                   Style::faint);
  }
}

std::string HistoryTable::run_text(const Value& index) const {
  const Value& run = head().runs.at(index.count());
  return fmt::format("{} ({}{}{})", run["path"].text(), run["started"].text(),
                     run.has("commit") ? ", commit " : "", reporting::text_in(run["commit"]));
}

void HistoryTable::print_step(const Value& step, Style style) {
  constexpr size_t most_changes = 6;
  out_.name(case_start + 2,
            fmt::format("{} at {}{}", step.has("ratio") ? change_text(step["ratio"]) : "broke",
                        run_text(step["run"]), step["holds"] == true ? "" : ", since undone"),
            style);
  const auto detail = [&](const std::string& text) {
    out_.name(case_start + 4, text, Style::faint);
  };
  if (step["first_after"].count() > step["last_before"].count() + 1) {
    const auto path = [&](const char* key) {
      return head().runs.at(step[key].count())["path"].text();
    };
    detail(fmt::format("between {} and {}", path("last_before"), path("first_after")));
  }
  if (step.has("machine_ratio"))
    detail(fmt::format("the machine's reference kernel: {}", change_text(step["machine_ratio"])));
  const Value::List& changes = step["changes"].list();
  const size_t shown = shows_all_ ? changes.size() : std::min(changes.size(), most_changes);
  for (size_t index = 0; index < shown; ++index) {
    const Value& change = changes[index];
    detail(fmt::format("{}: {} -> {}", change["what"].text(), change["before"].text(),
                       change["after"].text()));
  }
  if (shown < changes.size()) detail(fmt::format("and {} more", changes.size() - shown));
  if (changes.empty()) detail("nothing that assay records changed with it");
}

void HistoryTable::end() {
  const Value& fields = head().fields;
  if (!hidden_.empty()) {
    out_.section(fmt::format("Not shown: {}. --format table,all=true shows every case.",
                             reporting::format_counts(hidden_)),
                 Style::faint);
  }
  out_.list("Notes", reporting::texts_in(fields["notes"]), Style::bold);
  out_.list("Warnings", reporting::texts_in(fields["warnings"]), Style::yellow);
  const Words fail_on = reporting::texts_in(fields["fail_on"]);
  out_.section(fmt::format("The threshold is {}. It fails on: {}.",
                           reporting::format_setting(fields["threshold"]),
                           fail_on.empty() ? "nothing" : join(fail_on)),
               Style::faint);
  Words counts;
  for (const auto& [verdict, count] : fields["counts"].map()) {
    if (count.count() > 0) counts.push_back(fmt::format("{} {}", count.count(), verdict));
  }
  const auto [word, style] = head().outcome == "passed" ? std::pair("Passed", Style::green)
                             : head().outcome == "failed"
                                 ? std::pair("Failed", Style::red)
                                 : std::pair("Inconclusive", Style::yellow);
  out_.paragraph(0, fmt::format("{}: {}.", word, counts.empty() ? "no case" : join(counts)), style);
}

}  // namespace assay::table
