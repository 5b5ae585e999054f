// A run as people read it: a table for each problem, and then a summary.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "result_text.hpp"

namespace assay::reporting {

/// A message, and the cases that have it.
struct SharedMessage {
  std::string text;
  std::string first_case;
  size_t other_cases = 0;

  /// Such as ", and 3 more"; empty if there are none.
  std::string others() const;
};

class SharedMessages {
 public:
  /// Messages with the same `key` count as one. It is the text itself unless it is given.
  void add(const std::string& text, const std::string& name, const std::string& key = "");
  const std::vector<SharedMessage>& all() const { return messages_; }

 private:
  std::vector<SharedMessage> messages_;
  std::unordered_map<std::string, size_t> places_;
};

struct Row {
  std::string label;
  std::string status;
  std::string message;
  std::optional<ResultText> numbers{};  ///< If it has a time.
  std::string mark{};  ///< "*" for the fastest, "=" for each of a tie, and empty for the others.
};

struct ProblemTable {
  std::string title;
  std::string setup;  ///< Such as "cpu:0, warm cache, wall timer".
  std::vector<Row> rows;

  // In a tuning run.
  Words search;                       ///< Lines: what it showed, and how many were tried.
  bool omits_candidates = false;      ///< Whether some have no row.
  std::vector<SharedMessage> causes;  ///< The first few causes of their failures.
  std::string other_causes;           ///< Such as "and 3 other causes", if there are more.
};

struct RunSummary {
  std::map<std::string, size_t> statuses;
  SharedMessages skips;
  SharedMessages warnings;
  Words common_settings;  ///< Lines, after `tune --across problems`.
  Words shares;           ///< Lines, for a set of problems.
  Words legend;           ///< Lines; none if no table was shown.
};

/// With the option `all`, every candidate of a tuning run has a row.
class ProblemTablesReport : public RunReport {
 public:
  ProblemTablesReport(Output output, const Value& options, bool unicode)
      : RunReport(output, options), unicode_(unicode) {}

  void event(std::string_view name, const Value& data) final;

 protected:
  virtual void show(const ProblemTable& table) = 0;
  virtual void summarise(const RunSummary& summary) = 0;

 private:
  /// The problem whose results are arriving.
  struct OpenProblem {
    ProblemTable table;
    std::string method;
    size_t timed = 0;
    std::map<std::string, size_t> omitted;  ///< By what became of them.
    SharedMessages failures;
    size_t tried = 0;
    Value search;  ///< Its element of the run's `tuning.problems`.
  };

  void add(const Result& result) final;
  void end() final;
  void add_row(const Result& result);
  void close_problem();

  bool unicode_;
  std::unordered_map<std::string, Value> searches_;  ///< By their ids.
  std::string label_;
  OpenProblem problem_;
  RunSummary summary_;
  uint64_t verified_ = 0;
  struct {
    bool table, fastest, tie, speedup, single_round, unconverged, effects;
  } seen_{};
};

}  // namespace assay::reporting
