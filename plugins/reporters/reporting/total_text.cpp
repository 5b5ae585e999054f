#include "total_text.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "common/text.hpp"
#include "number_format.hpp"

namespace assay::reporting {
namespace {

/// Three significant digits, or the whole part if that is longer.
std::string three_digits(double number) {
  const double decimals = number > 0 ? 2 - std::floor(std::log10(number)) : 0;
  return fmt::format("{:.{}f}", number, static_cast<int>(std::clamp(decimals, 0.0, 9.0)));
}

std::string why_there_is_none(const Value& total) {
  constexpr size_t most_named = 3;
  Words causes;
  for (const Value& part : total["parts"].list()) {
    if (part.has("missing"))
      causes.push_back(fmt::format("{} ({})", text_in(part["name"]), text_in(part["missing"])));
  }
  if (const size_t count = causes.size(); count > most_named + 1) {
    causes.resize(most_named);
    causes.push_back(fmt::format("and {} more parts", count - most_named));
  }
  return causes.empty() ? "no total" : "no total, for want of " + join(causes);
}

std::string outcome_of(const Value& total, bool unicode) {
  if (!is_finite(total["time_ns"])) return why_there_is_none(total);
  std::string text = format_time(total["time_ns"], unicode);
  const std::string margin =
      format_margin(total["time_ns"].real(), total["time_low_ns"], total["time_high_ns"], unicode);
  if (!margin.empty()) text += " " + margin;
  if (is_finite(total["items_per_s"])) {
    const Value& low = total["items_per_s_low"];
    const Value& high = total["items_per_s_high"];
    const std::string range =
        is_finite(low) && is_finite(high)
            ? fmt::format(" ({} to {})", three_digits(low.real()), three_digits(high.real()))
            : "";
    text = fmt::format("{} {}/s{}, {} for {}", three_digits(total["items_per_s"].real()),
                       text_in(total["unit"]), range, text, total["items"].count());
  }
  return total["verified"] == false ? text + "; not every answer was checked" : text;
}

}  // namespace

std::vector<TotalText> totals_of(const Run& run, bool unicode) {
  std::vector<TotalText> texts;
  for (const Run& each : run.runs()) {
    for (const Value& total : each.fields["totals"].list()) {
      TotalText& text = texts.emplace_back();
      text.title = fmt::format(
          "{}{}{} on {}{}", each.label, each.label.empty() ? "" : ": ", text_in(total["name"]),
          text_in(total["device"]),
          total.has("threads") ? ", " + counted(total["threads"].count(), "thread") : "");
      text.outcome = outcome_of(total, unicode);
      for (const Value& part : total["parts"].list()) {
        if (!is_finite(part["share"])) continue;
        text.parts.push_back({text_in(part["name"]), text_in(part["solution"]),
                              std::to_string(part["times"].count()),
                              format_time(part["time_ns"], unicode), format_percent(part["share"]),
                              std::clamp(part["share"].real(), 0.0, 1.0)});
      }
      std::ranges::stable_sort(text.parts, std::greater(), &TotalText::Part::fraction);
    }
  }
  return texts;
}

}  // namespace assay::reporting
