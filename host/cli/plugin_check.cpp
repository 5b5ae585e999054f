#include "host/cli/columns.hpp"
#include "host/cli/comparing.hpp"
#include "host/conformance/conformance.hpp"
#include "host/results/serial.hpp"
#include "host/run/interrupt.hpp"
#include "host/system/files.hpp"

namespace assay::host {

int plugin_check_command(const ListArguments& arguments) {
  const bool is_json = wants_json(arguments.format);
  if (!is_file(arguments.what))
    throw InputError({}, "there is no file " + in_quotes(arguments.what));
  catch_interrupts();
  const std::string file = real_path(arguments.what);
  const Examination examination = check_plugin(file, search_path(arguments.plugin_folders));
  const std::vector<RuleResult>& results = examination.results();

  std::vector<Words> rows;
  Value::List objects;
  for (const RuleResult& each : results) {
    rows.push_back({name_of(each.outcome), name_of(each.rule),
                    each.subject + (each.message.empty() ? "" : ": " + each.message) +
                        (each.mend.empty() ? "" : "\nmend: " + each.mend)});
    objects.emplace_back(Value::Map{{"rule", name_of(each.rule)},
                                    {"subject", each.subject},
                                    {"outcome", name_of(each.outcome)},
                                    {"message", each.message},
                                    {"mend", each.mend}});
  }
  const auto count = [&](RuleOutcome outcome) {
    return std::ranges::count(results, outcome, &RuleResult::outcome);
  };
  const bool has_failed = count(RuleOutcome::failed) > 0;
  const Words& untested = examination.untested();
  const bool passed = !has_failed && untested.empty();
  print(is_json ? to_json(Value::Map{{"format", 1},
                                     {"file", file},
                                     {"passed", passed},
                                     {"untested", Value::list_of(untested)},
                                     {"checks", objects}},
                          /*indented=*/true) +
                      "\n"
                : in_columns(rows));
  Words parts;
  for (const RuleOutcome outcome : {RuleOutcome::passed, RuleOutcome::failed, RuleOutcome::skipped})
    parts.push_back(std::to_string(count(outcome)) + " " + name_of(outcome));
  log(passed ? LogLevel::terse : LogLevel::error, join(parts));
  if (has_failed) return exit_failure;
  if (passed) return exit_success;
  log(LogLevel::error,
      "assay: the plugin has not passed, as these could not be tested here: " + join(untested));
  return exit_inconclusive;
}

}  // namespace assay::host
