#include "host/cli/commands.hpp"
#include "host/pipeline/saved_runs.hpp"
#include "host/suite/node_reader.hpp"
#include "host/suite/quantity.hpp"

namespace assay::host {
namespace {

double parse_threshold(const std::string& text) {
  const double share = parse_fraction(text);
  if (share <= 0 || (share >= 1 && !text.ends_with('%')))
    throw Invalid("write a share above 0, such as 5% or 0.05, not " + text);
  return share;
}

bool parse_matches_problems(const std::string& text) {
  const Words kinds{"id", "problem"};
  if (!contains(kinds, lower(text))) throw Invalid(unknown_name("choice", text, kinds));
  return lower(text) == "problem";
}

CLI::Option* add_saved_runs(const Command& command, SavedRuns& to, const char* value,
                            const char* help) {
  CLI::Option* runs = command.app().add_option("RUN", to.paths, help);
  command.add_formats(to.formats);
  command.flag("--anonymize", to.anonymize, "Leave out host names, UUIDs and paths");
  return runs->option_text(value)->required();
}

}  // namespace

std::array<CLI::Option*, 2> add_comparison_options(const Command& command, ComparisonRules& to) {
  const auto take = [&to, &diagnostics = command.context().diagnostics](const Words& names) {
    to.fail_on.clear();
    for (const std::string& name : names) {
      if (lower(name) == "none") continue;
      diagnostics.attempt(Position::of("--fail-on"),
                          [&] { to.fail_on.push_back(parse_choice<Change>(name)); });
    }
  };
  return {command.parsed("--threshold", to.threshold, parse_threshold, "SHARE",
                         "The least change that counts: 5%"),
          command.app()
              .add_option_function<Words>(
                  "--fail-on", take, "The verdicts that exit 1: slower,broken,missing; or none")
              ->allow_extra_args(false)
              ->option_text("A,B")
              ->delimiter(',')};
}

void add_report(Command& program) {
  static SavedRuns runs;
  const Command command =
      program.add("report", "Write reports from saved runs; several stand side by side",
                  [](Context& context) { return report_runs(context, runs); });
  add_saved_runs(command, runs, "...", "A run's folder, its journal or its results JSON");
}

void add_compare(Command& program) {
  static SavedRuns runs;
  static ComparisonRules rules;
  const Command command =
      program.add("compare", "Judge each case of a saved run against an older one",
                  [](Context& context) { return compare_runs(context, runs, rules); });
  add_saved_runs(command, runs, "OLD NEW", "Saved runs, or Google Benchmark's JSON")->expected(2);
  add_comparison_options(command, rules);
  command.parsed("--match", rules.matches_problems, parse_matches_problems, "id|problem",
                 "problem pairs each side's winner, across devices");
}

}  // namespace assay::host
