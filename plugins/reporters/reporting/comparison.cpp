#include "comparison.hpp"

#include <fmt/core.h>

#include "number_format.hpp"

namespace assay::reporting {

uint64_t Comparison::count(const std::string& verdict) const {
  return fields["counts"][verdict].otherwise(0).count();
}

std::string Comparison::outcome() const {
  Words counts;
  for (const char* verdict : {"slower", "broken", "missing", "faster", "same", "new"}) {
    if (count(verdict) > 0) counts.push_back(fmt::format("{} {}", count(verdict), verdict));
  }
  counts.push_back(fmt::format("{} unsure", count("unsure")));
  const char* decided = passed ? "Passed" : "Failed";
  return fmt::format("{}: {}.", is_inconclusive ? "Inconclusive" : decided, join(counts));
}

std::string Comparison::criteria() const {
  std::string text = fields["method"] == "alternating" ? "Alternating rounds" : "Separate runs";
  if (is_finite(fields["threshold"]))
    text += ", with a threshold of " + format_setting(fields["threshold"]);
  const Words failing = texts_in(fields["fail_on"]);
  return text + (failing.empty() ? ". No verdict fails it" : ". It fails on: ") + join(failing) +
         ".";
}

CaseText ComparedCase::text(bool unicode) const {
  Words lines;
  if (fields["old_id"].is_text()) lines.push_back("was " + fields["old_id"].text());
  if (!message.empty()) lines.push_back(message);
  return {format_time(fields["old_ns"], unicode), format_time(new_ns, unicode),
          format_ratio(fields["ratio"], unicode),
          format_range(fields["ratio_low"], fields["ratio_high"]), join(lines, "\n")};
}

bool CaseFilter::shows(const ComparedCase& compared, const Comparison& comparison) {
  constexpr size_t few = 20;
  const std::string& verdict = compared.verdict;
  if (compared.fails || (verdict != "same" && verdict != "unsure" && verdict != "new")) return true;
  // A sample of the unsure cases shows what would settle them. One of the same would show nothing.
  const bool is_shown =
      shown_[verdict] < few && !(verdict == "same" && comparison.count(verdict) > few);
  ++(is_shown ? shown_ : hidden_)[verdict];
  return is_shown;
}

std::string CaseFilter::hidden() const { return format_counts(hidden_); }

}  // namespace assay::reporting
