// Typed views of a comparison and its cases, and their text.
#pragma once

#include <map>
#include <string>

#include "run.hpp"

namespace assay::reporting {

struct Comparison {
  static constexpr const char* event = "comparison";
  static constexpr const char* end_event = "comparison_end";

  const Value& fields;
  Run old_run{fields["old"]};
  Run new_run{fields["new"]};
  Words notes = texts_in(fields["notes"]);
  Words warnings = texts_in(fields["warnings"]);
  bool passed = fields["passed"] == true;
  bool is_inconclusive = fields["outcome"] == "inconclusive";

  uint64_t count(const std::string& verdict) const;
  /// Such as "Failed: 1 slower, 18 same, 0 unsure."
  std::string outcome() const;
  /// Such as "Separate runs, with a threshold of 5%. It fails on: slower, broken."
  std::string criteria() const;
};

/// What is not known is empty.
struct CaseText {
  std::string old_time;
  std::string new_time;
  std::string ratio;
  std::string interval;
  std::string message;  ///< With the old side's id, if that differs.
};

struct ComparedCase {
  static constexpr const char* event = "case";

  const Value& fields;
  const std::string& id = fields["id"].text();
  const std::string& verdict = fields["verdict"].text();
  const std::string& message = text_in(fields["message"]);
  const Value& new_ns = fields["new_ns"];
  bool fails = fields["fails"] == true;

  CaseText text(bool unicode) const;
};

using ComparisonReport = DocumentReport<Comparison, ComparedCase>;

/// Keeps a long comparison short. It shows every case that fails or has changed.
class CaseFilter {
 public:
  bool shows(const ComparedCase& compared, const Comparison& comparison);
  /// Such as "4000 same, 12 unsure"; empty if it has shown all.
  std::string hidden() const;

 private:
  std::map<std::string, size_t> shown_;  // Both are by verdict.
  std::map<std::string, size_t> hidden_;
};

}  // namespace assay::reporting
