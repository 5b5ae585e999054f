// The commands. Each has a file of its name, which declares its options and calls another layer.
#pragma once

#include <array>

#include "host/cli/command.hpp"
#include "host/pipeline/run.hpp"
#include "host/results/comparison.hpp"

namespace assay::host {

void add_run(Command& program);
void add_tune(Command& program);
void add_explain(Command& program);
void add_import(Command& program);
void add_report(Command& program);
void add_compare(Command& program);
void add_history(Command& program);
void add_fleet(Command& program);
void add_top_and_load(Command& program);
void add_profile(Command& program);
void add_validate(Command& program);
void add_list(Command& program);
void add_plugin(Command& program);
void add_doctor(Command& program);

/// In the order of the help.
inline constexpr std::array all_commands{
    add_run,   add_tune,         add_explain, add_import,   add_report, add_compare, add_history,
    add_fleet, add_top_and_load, add_profile, add_validate, add_list,   add_plugin,  add_doctor};

// Options that several commands have. Each set is in the file of the first command that is named.

/// Of `validate`, and of all that take suites.
void add_suite_options(const Command& command, SuiteArguments& to);
/// Of `run`, `tune` and `fleet run`. They include the suites' and the output's.
void add_run_options(const Command& command, RunArguments& to);
/// Of `run`, and of all that measure.
void add_output_options(const Command& command, RunArguments& to);
/// Of `run` and `fleet run`.
void add_execution_options(const Command& command, RunArguments& to);
/// Of `compare` and `run --against`.
std::array<CLI::Option*, 2> add_comparison_options(const Command& command, ComparisonRules& to);

}  // namespace assay::host
