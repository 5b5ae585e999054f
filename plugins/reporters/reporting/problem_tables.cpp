#include "problem_tables.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "common/text.hpp"
#include "excerpt.hpp"
#include "number_format.hpp"
#include "shares_text.hpp"
#include "tuning_text.hpp"

namespace assay::reporting {
namespace {

/// Candidates that fail alike differ only in the numbers that they quote.
std::string without_numbers(std::string text) {
  std::erase_if(text, [](char each) {
    return std::string_view("0123456789-.").find(each) != std::string::npos;
  });
  return text;
}

std::string tried_line(size_t tried, const Value& candidates,
                       const std::map<std::string, size_t>& omitted) {
  return fmt::format(
      "{} tried{}{}", tried,
      is_finite(candidates) ? ", of " + number_text(candidates.real()) + " candidates" : "",
      omitted.empty() ? "" : "; not shown: " + format_counts(omitted));
}

}  // namespace

std::string SharedMessage::others() const {
  return other_cases == 0 ? "" : fmt::format(", and {} more", other_cases);
}

void SharedMessages::add(const std::string& text, const std::string& name, const std::string& key) {
  const auto [place, is_new] = places_.try_emplace(key.empty() ? text : key, messages_.size());
  if (is_new) return messages_.push_back({text, name});
  ++messages_[place->second].other_cases;
}

void ProblemTablesReport::event(std::string_view name, const Value& data) {
  RunReport::event(name, data);
  if (name == "run") {
    for (const Value& problem : data["tuning"]["problems"].list())
      searches_[text_in(problem["id"])] = problem;
  } else if (name == "problem") {
    problem_ = {};
    problem_.table.title = data["id"].text();
    problem_.table.setup = text_in(data["backend"]) + ":" +
                           (data.has("device") ? std::to_string(data["device"].count()) : "-");
    const std::string& settings = text_in(data["settings"]);
    problem_.search = searches_[problem_.table.title + "/" + problem_.table.setup +
                                (settings.empty() ? "" : "@" + settings)];
  }
  if (name == "solution") label_ = text_in(data["label"]);
  if (name == "problem_end") close_problem();
}

void ProblemTablesReport::add(const Result& result) {
  ++summary_.statuses[result.status];
  for (const std::string& warning : result.warnings) summary_.warnings.add(warning, result.name());
  if (result.has_time && result.is_verified) ++verified_;
  const std::string& stage = result.tuning_stage;
  const bool is_skipped = result.status == "skipped";
  if (is_skipped) summary_.skips.add(result.message, result.name());
  if (!head().is_tuning || (stage.empty() && (result.has_time || is_skipped))) {
    if (!is_skipped) add_row(result);
    return;
  }
  if (!stage.empty()) ++problem_.tried;
  if (!is_skipped && (stage == "finalist" || shows_all_)) return add_row(result);
  ++problem_.omitted[result.has_time ? "screened out" : result.status];
  if (result.has_time || is_skipped) return;
  const std::string cause = result.status + ": " + error_line(result.message);
  problem_.failures.add(cause, label_, without_numbers(cause));
}

void ProblemTablesReport::add_row(const Result& result) {
  const std::string method = method_text(result.method);
  if (problem_.table.rows.empty()) problem_.method = method;
  Row& row = problem_.table.rows.emplace_back(Row{label_, result.status, result.message});
  if (result.standing == "fastest") row.mark = "*";
  if (result.standing == "tied") row.mark = "=";
  if (!result.has_time) return;

  ResultText& numbers = row.numbers.emplace(text_of(result, unicode_));
  if (result.tuning_stage == "screened") numbers.notes.emplace_back("screened out");
  if (!method.empty() && method != problem_.method) numbers.notes.push_back(method);
  ++problem_.timed;
  seen_.speedup |= !numbers.speedup.empty();
  seen_.single_round |= result.round_medians_ns.size() == 1 && !numbers.interval.empty();
  seen_.unconverged |= !result.converged;
}

void ProblemTablesReport::close_problem() {
  constexpr size_t most_causes = 8;
  ProblemTable& table = problem_.table;
  table.omits_candidates = !problem_.omitted.empty();
  if (table.rows.empty() && !table.omits_candidates) return;
  if (problem_.tried > 0 || table.omits_candidates) {
    table.search = search_lines(problem_.search, unicode_);
    table.search.insert(
        table.search.begin(),
        tried_line(problem_.tried, problem_.search["candidates"], problem_.omitted));
  }
  seen_.effects |= problem_.search.has("effects");
  table.causes = problem_.failures.all();
  if (table.causes.size() > most_causes) {
    table.other_causes = "and " + counted(table.causes.size() - most_causes, "other cause");
    table.causes.resize(most_causes);
  }
  if (!problem_.method.empty()) table.setup += ", " + problem_.method;
  for (Row& row : table.rows) {
    if (problem_.timed == 1 && !table.omits_candidates) row.mark.clear();
    seen_.fastest |= row.mark == "*";
    seen_.tie |= row.mark == "=";
  }
  seen_.table = true;
  show(table);
}

void ProblemTablesReport::end() {
  Words& legend = summary_.legend;
  if (seen_.table) legend.push_back(counted(verified_, "answer") + " verified.");
  if (seen_.speedup) legend.back() += "  Speed-up is over the baseline, or else the slowest.";
  const std::string best = head().seeks_energy ? "least energy" : "fastest";
  if (seen_.fastest) legend.push_back("* surely the " + best + ".");
  if (seen_.tie) legend.push_back("= tied for " + best + ": the rounds cannot tell these apart.");
  if (seen_.effects)
    legend.emplace_back(
        "A knob's effect is its worst tried value over its best, with the others held equal.");
  if (!head().replayed.empty())
    legend.push_back("Replayed from " + head().replayed + ": nothing was measured.");
  summary_.common_settings = common_setting_lines(head(), unicode_);
  summary_.shares = share_lines(head());
  if (seen_.single_round)
    legend.emplace_back("With one round, an interval describes that process alone.");
  if (seen_.unconverged)
    legend.emplace_back("~ stopped by max_time or max_iterations before its rule was met.");
  summarise(summary_);
}

}  // namespace assay::reporting
