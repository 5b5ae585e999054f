// The commands, and what their command lines say. Each returns the exit status.
#pragma once

#include <functional>
#include <string>

#include "host/plan/plan.hpp"
#include "host/suite/overrides.hpp"

namespace assay::host {

inline constexpr int exit_success = 0;
inline constexpr int exit_failure = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_signal_base = 128;

/// What `run` and `validate` share.
struct SuiteArguments {
  Words suites;
  std::string workload;
  Words params;
  SuiteFlags flags;
  Words plugin_folders;
};

struct ComparisonFlags {
  std::string threshold;
  Words fail_on;
  std::string match = "id";
};

struct RunArguments : SuiteArguments {
  Selection selection;
  Words formats;
  std::string out;
  bool dry_run = false;
  bool resume = false;
  bool parallel = false;
  bool only_saves = false;  ///< It writes no report but the results in `out`.
  std::string tuned;
  Words wrapper;
  std::string against;
  ComparisonFlags comparison;
  std::string budget;
  Words command;
};

struct TuneArguments : RunArguments {
  std::string order;
};

/// For `top` too. Its `workload` and its --set are keys of the profile.
struct LoadArguments : RunArguments {
  std::string profile;
  std::string backend;
  std::string duration = "1min";
  std::string max_temperature;
};

struct ProfileArguments {
  std::string action;
  std::string subject;  ///< A name, or a file.
  Words assignments;
  bool replaces = false;
  std::string format = "table";
  Words plugin_folders;
};

struct ReportArguments {
  Words runs;
  Words formats;
  bool anonymize = false;
  Words plugin_folders;
};

struct CompareArguments : ReportArguments {
  ComparisonFlags comparison;
};

struct FleetReportArguments {
  std::string folder;
  Words formats;
  std::string tolerance = "10%";
  std::string baseline;
  std::string nodelist;
  Words plugin_folders;
};

struct FleetRunArguments : RunArguments {
  std::string launcher;
  std::string nodes;
  std::string nodelist;
  std::string wait = "30min";
  bool prints_script = false;
  Words launcher_arguments;
  FleetReportArguments report;
  std::string as_node;      ///< Set on a node: its name,
  std::string as_any_node;  ///< or the token under which it is to claim one.
};

struct NewPluginArguments {
  std::string role;
  std::string folder;
  std::string language = "c++";
};

/// For `doctor` and `plugin check` too.
struct ListArguments {
  std::string what;
  std::string format = "table";
  Words backends;
  Words plugin_folders;
};

int run_command(const RunArguments& arguments);
int tune_command(const TuneArguments& arguments);
int against_command(const RunArguments& arguments, const Selection& selection);
int report_command(const ReportArguments& arguments);
int compare_command(const CompareArguments& arguments);
int fleet_run_command(const FleetRunArguments& arguments);
int fleet_report_command(const FleetReportArguments& arguments);
int top_command(const LoadArguments& arguments);
int load_command(const LoadArguments& arguments);
int profile_command(const ProfileArguments& arguments);
int doctor_command(const ListArguments& arguments);
int plugin_check_command(const ListArguments& arguments);
int plugin_new_command(const NewPluginArguments& arguments);
int validate_command(const SuiteArguments& arguments);
int list_command(const ListArguments& arguments);

/// Runs a command. What it throws is logged, and becomes its exit status.
int status_of(const std::function<int()>& command);

/// What `list` can list.
Words listable();

}  // namespace assay::host
