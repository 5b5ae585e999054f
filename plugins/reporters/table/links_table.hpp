// A fleet's links for a terminal: the findings, and the matrix if it fits.
#pragma once

#include <string>

#include "reporting/run.hpp"
#include "terminal.hpp"

namespace assay::table {

struct Links {
  static constexpr const char* event = "links";
  static constexpr const char* end_event = "links_end";

  const Value& fields;
  const std::string& verdict = fields["verdict"].text();
  const std::string& hostlist = fields["hostlist"].text();
  const Value::List& findings = fields["findings"].list();
};

struct LinksRow {
  static constexpr const char* event = "node";

  const Value& fields;
};

class LinksTable : public reporting::DocumentReport<Links, LinksRow> {
 public:
  using DocumentReport::DocumentReport;

 private:
  void add(const LinksRow& row) override;
  void end() override;
  void print_findings();
  void print_matrix();

  Terminal out_{output_};
  size_t nodes_ = 0;
  Value::List rows_;  ///< None if they are too many to print.
};

}  // namespace assay::table
