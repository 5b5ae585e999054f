#include "tuning_text.hpp"

#include <map>

#include <fmt/core.h>

#include "common/json.hpp"
#include "common/text.hpp"

namespace assay::reporting {
namespace {

std::string knob_value_text(const Value& value) {
  return value.is_text() ? value.text() : json_text(value);
}

std::string ratio_as_times(const Value& ratio, bool unicode) {
  return short_number_text(ratio.real()) + (unicode ? "\u00d7" : "x");
}

}  // namespace

Words search_lines(const Value& problem, bool unicode) {
  Words lines;
  if (problem.has("seeds") && problem.has("winner_try")) {
    lines.push_back(fmt::format("started from the winners of {}; try {} found its own",
                                join(texts_in(problem["seeds"])), problem["winner_try"].count()));
  }
  Words solutions;
  std::map<std::string, Words> knobs;
  for (const Value& effect : problem["effects"].list()) {
    add_once(solutions, text_in(effect["solution"]));
    knobs[text_in(effect["solution"])].push_back(
        fmt::format("{} {} (best {})", text_in(effect["knob"]),
                    ratio_as_times(effect["ratio"], unicode), knob_value_text(effect["best"])));
  }
  for (const std::string& solution : solutions)
    lines.push_back(fmt::format("knobs of {} by effect: {}", solution, join(knobs[solution])));
  return lines;
}

Words common_setting_lines(const Run& run, bool unicode) {
  Words lines;
  for (const Value& common : run.fields["tuning"]["common"].list()) {
    const std::string& settings = text_in(common["settings"]);
    const std::string where =
        fmt::format("{} on {}{}{}", text_in(common["workload"]), text_in(common["device"]),
                    settings.empty() ? "" : "@", settings);
    if (!common.has("solution")) {
      lines.push_back(where + ": no one setting was found that serves them all");
      continue;
    }
    Words knobs;
    for (const auto& [name, value] : common["knobs"].map())
      knobs.push_back(name + "=" + knob_value_text(value));
    lines.push_back(fmt::format(
        "{}: {}[{}] takes {} the {} of each problem's winner, as a geometric mean", where,
        text_in(common["solution"]), join(knobs, ","), ratio_as_times(common["ratio"], unicode),
        run.seeks_energy ? "energy" : "time"));
    for (const Value& each : common["problems"].list())
      lines.push_back(text_in(each["problem"]) + ": " + ratio_as_times(each["ratio"], unicode));
  }
  return lines;
}

}  // namespace assay::reporting
