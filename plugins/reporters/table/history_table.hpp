// A history for a terminal: a row for each case, with its steps beneath.
#pragma once

#include <map>
#include <string>

#include "reporting/run.hpp"
#include "terminal.hpp"

namespace assay::table {

struct History {
  static constexpr const char* event = "history";
  static constexpr const char* end_event = "history_end";

  const Value& fields;
  const Value::List& runs = fields["runs"].list();
  const std::string& outcome = fields["outcome"].text();
};

struct CaseHistory {
  static constexpr const char* event = "case";

  const Value& fields;
  const std::string& id = fields["id"].text();
  const std::string& suite = reporting::text_in(fields["suite"]);
  const std::string& machine = reporting::text_in(fields["machine"]);
  const std::string& verdict = fields["verdict"].text();
  const std::string& message = reporting::text_in(fields["message"]);
  const Value::List& steps = fields["steps"].list();
  const Value::List& times_ns = fields["times_ns"].list();
  size_t failures = fields["failed_runs"].list().size();
  bool fails = fields["fails"] == true;
};

class HistoryTable : public reporting::DocumentReport<History, CaseHistory> {
 public:
  using DocumentReport::DocumentReport;

 private:
  void begin() override;
  void add(const CaseHistory& each) override;
  void end() override;
  void print_step(const Value& step, Style style);
  std::string run_text(const Value& index) const;

  Terminal out_{output_};
  bool has_many_machines_ = false;
  bool has_many_suites_ = false;
  std::map<std::string, size_t> shown_;  // Both are by verdict.
  std::map<std::string, size_t> hidden_;
};

}  // namespace assay::table
