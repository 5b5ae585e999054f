#include "problem_tables.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "common/text.hpp"
#include "excerpt.hpp"
#include "number_format.hpp"

namespace assay::reporting {
namespace {

/// Candidates that fail alike differ only in the numbers that they quote.
std::string without_numbers(std::string text) {
  std::erase_if(text, [](char each) {
    return std::string_view("0123456789-.").find(each) != std::string::npos;
  });
  return text;
}

std::string omitted_line(const std::map<std::string, size_t>& omitted, double candidates) {
  size_t total = 0;
  for (const auto& each : omitted) total += each.second;
  if (total == 0) return "";
  return fmt::format("{} more tried{}: {}", total,
                     candidates > 1 ? ", of " + number_text(candidates) + " candidates" : "",
                     format_counts(omitted));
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
    for (const Value& problem : data["tuning"]["problems"].list()) {
      if (problem["winner"].is_text() && is_finite(problem["candidates"]))
        candidates_[problem["winner"].text()] = problem["candidates"].real();
    }
  } else if (name == "problem") {
    problem_ = {};
    problem_.table.title = data["id"].text();
    problem_.table.setup = text_in(data["backend"]) + ":" +
                           (data.has("device") ? std::to_string(data["device"].count()) : "-");
  }
  if (name == "solution") label_ = text_in(data["label"]);
  if (name == "problem_end") close_problem();
}

void ProblemTablesReport::add(const Result& result) {
  ++summary_.statuses[result.status];
  for (const std::string& warning : result.warnings) summary_.warnings.add(warning, result.name());
  if (result.has_time && result.is_verified) ++verified_;
  if (candidates_.contains(result.id)) problem_.candidates = candidates_[result.id];
  if (result.status == "skipped") return summary_.skips.add(result.message, result.name());

  const std::string& stage = result.tuning_stage;
  const bool is_candidate = head().is_tuning && (!stage.empty() || !result.has_time);
  if (!is_candidate || stage == "finalist" || shows_all_) return add_row(result);
  ++problem_.omitted[result.has_time ? "screened out" : result.status];
  if (result.has_time) return;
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
  table.omitted = omitted_line(problem_.omitted, problem_.candidates);
  if (table.rows.empty() && table.omitted.empty()) return;
  table.causes = problem_.failures.all();
  if (table.causes.size() > most_causes) {
    table.other_causes = "and " + counted(table.causes.size() - most_causes, "other cause");
    table.causes.resize(most_causes);
  }
  if (!problem_.method.empty()) table.setup += ", " + problem_.method;
  for (Row& row : table.rows) {
    if (problem_.timed == 1 && table.omitted.empty()) row.mark.clear();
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
  if (seen_.fastest) legend.emplace_back("* surely the fastest.");
  if (seen_.tie) legend.emplace_back("= tied for fastest: the rounds cannot tell these apart.");
  if (seen_.single_round)
    legend.emplace_back("With one round, an interval describes that process alone.");
  if (seen_.unconverged)
    legend.emplace_back("~ stopped by max_time or max_iterations before its rule was met.");
  summarise(summary_);
}

}  // namespace assay::reporting
