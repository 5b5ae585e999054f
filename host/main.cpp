// The command line. It is all here, as its library is slow to compile.
#include <CLI/CLI.hpp>
#include <fcntl.h>

#include "common/descriptor.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/manual.hpp"
#include "host/system/log.hpp"
#include "host/system/places.hpp"
#include "host/system/record.hpp"
#include "host/system/version.hpp"
#include "host/worker/protocol.hpp"
#include "host/worker/serve.hpp"

namespace assay::host {
namespace {

/// One value for each use of the flag, so that a suite's name may follow it.
CLI::Option* add_repeated(CLI::App& command, const char* flag, Words& to, const char* value,
                          const std::string& help) {
  return command.add_option(flag, to, help)->allow_extra_args(false)->option_text(value);
}

CLI::Option* add_single(CLI::App& command, const char* flag, std::string& to, const char* value,
                        const std::string& help) {
  const auto refuse_empty = [](const std::string& text) {
    return text.empty() ? "it needs a value" : "";
  };
  return command.add_option(flag, to, help)->option_text(value)->check(refuse_empty);
}

void add_suite_options(CLI::App& command, SuiteArguments& to) {
  command.add_option("SUITE", to.suites, "A file, - for standard input, or a bundled suite's name")
      ->option_text("...");
  CLI::Option* workload =
      add_single(command, "--workload", to.workload, "NAME", "One workload, with no file");
  add_repeated(command, "--param", to.params, "KEY=VALUE",
               "A parameter of --workload; KEY=[1,2] sweeps it")
      ->needs(workload);
  add_single(command, "--preset", to.flags.preset, "NAME", "standard, quick, thorough or ci");
  add_repeated(command, "--backend", to.flags.backends, "A,B", "These backends, or all, or gpu")
      ->delimiter(',');
  add_repeated(command, "--device", to.flags.devices, "N,M", "These devices of each backend")
      ->delimiter(',');
  add_single(command, "--max-workspace", to.flags.max_workspace, "BYTES",
             "The most that a solution may ask for, such as 32MiB");
  add_repeated(command, "--set", to.flags.assignments, "KEY=VALUE",
               "A suite key, such as measure.iterations=10");
}

void add_formats(CLI::App& command, Words& to) {
  add_repeated(command, "--format", to, "NAME[,KEY=VALUE][:PATH]",
               "A report; to standard output without a path");
}

void add_table_format(CLI::App& command, std::string& to) {
  add_single(command, "--format", to, "NAME", "table or json");
}

void add_output_options(CLI::App& command, RunArguments& to) {
  add_formats(command, to.formats);
  add_single(command, "--out", to.out, "DIR", "Save journal.jsonl and results.json here");
}

std::vector<CLI::Option*> add_comparison_options(CLI::App& command, ComparisonFlags& to) {
  return {
      add_single(command, "--threshold", to.threshold, "SHARE", "The least change that counts: 5%"),
      add_repeated(command, "--fail-on", to.fail_on, "A,B",
                   "The verdicts that exit 1: slower,broken,missing; or none")
          ->delimiter(',')};
}

void add_report_options(CLI::App& command, ReportArguments& to) {
  add_formats(command, to.formats);
  command.add_flag("--anonymize", to.anonymize, "Leave out host names, UUIDs and paths");
}

void add_run_options(CLI::App& command, RunArguments& to) {
  add_suite_options(command, to);
  add_repeated(command, "--solution", to.selection.solutions, "A,B",
               "Only the cases of these solutions")
      ->delimiter(',');
  add_repeated(command, "--filter", to.selection.filters, "GLOB",
               "Only the cases whose id matches; * and ? are special");
  add_output_options(command, to);
  command.add_flag("--dry-run", to.dry_run, "Print the cases' ids, and run none");
}

/// Those that `run` and `fleet run` have, and `tune` has not.
void add_execution_options(CLI::App& command, RunArguments& to) {
  add_single(command, "--tuned", to.tuned, "FILE", "Use the knobs that `tune --out` saved");
  command.add_flag("--parallel", to.parallel, "Measure on all devices at once");
  command.add_flag("--resume", to.resume, "Go on with what --out holds")->needs("--out");
}

void add_judging_options(CLI::App& command, FleetReportArguments& to) {
  add_single(command, "--tolerance", to.tolerance, "SHARE", "How much slower a device may be: 10%");
  add_single(command, "--baseline", to.baseline, "DIR",
             "Also hold each device to its rates in this earlier fleet");
}

void add_profile_options(CLI::App& command, LoadArguments& to) {
  add_single(command, "--profile", to.profile, "NAME|FILE", "Settings from `assay profile`");
  add_repeated(command, "--set", to.flags.assignments, "KEY=VALUE",
               "A key of the profile, such as load_intensity=0.5");
  add_single(command, "--backend", to.backend, "NAME", "In place of the profile's");
  add_single(command, "--workload", to.workload, "NAME", "In place of the profile's");
  add_single(command, "--max-temperature", to.max_temperature, "CELSIUS",
             "Stop the load there: 100");
}

CommandHelp help_of(const CLI::App& command) {
  CommandHelp help{command.get_name(), command.get_description()};
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_group().empty()) continue;
    help.options.push_back({option->get_name(), std::string(trim(option->get_option_text())),
                            option->get_description()});
  }
  for (const CLI::App* inner : command.get_subcommands({})) {
    if (!inner->get_group().empty()) help.commands.push_back(help_of(*inner));
  }
  return help;
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", std::string("assay ") + version);
    app_.require_subcommand(0, 1);
    app_.footer("Try `assay run quick`, or `assay COMMAND --help`.");
    add_single(app_, "--log-level", log_level_, "LEVEL", join(all_names<LogLevel>()));
    add_run();
    add_tune();
    add_report();
    add_compare();
    add_fleet();
    add_monitors();
    add_profile();
    add_suite_options(
        add_command("validate", "Check suites, without devices", validate_.plugin_folders,
                    [this] { return validate_command(validate_); }),
        validate_);
    add_list();
    add_plugin();
    add_table_format(
        add_command("doctor",
                    "Say what is installed or missing, and what would spoil a measurement",
                    list_.plugin_folders, [this] { return doctor_command(list_); }),
        list_.format);
    add_hidden();
  }

  int run(int count, char** arguments) {
    run_.command.assign(arguments, arguments + count);
    tune_.command = load_.command = run_.command;
    try {
      app_.parse(take_launcher_arguments(), arguments);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ExtrasError&) {
      throw InputError({}, explain_extra());
    } catch (const CLI::ParseError& fault) {
      throw InputError({}, std::string(fault.what()) + "; see --help");
    }
    const auto level = enum_named<LogLevel>(lower(log_level_));
    if (!level) {
      throw InputError(Position::of("--log-level"),
                       unknown_name("level", log_level_, all_names<LogLevel>()));
    }
    set_log_level(*level);
    if (act_) return act_();
    std::cerr << app_.help();
    return exit_bad_input;
  }

 private:
  CLI::App& add_command(const char* name, const char* help, Words& plugin_folders,
                        std::function<int()> act, CLI::App* group = nullptr) {
    CLI::App& command = *(group != nullptr ? group : &app_)->add_subcommand(name, help);
    add_repeated(command, "--plugin-path", plugin_folders, "DIR", "Look for plugins here first");
    add_single(command, "--log-level", log_level_, "LEVEL", join(all_names<LogLevel>()));
    command.callback([this, act = std::move(act)] { act_ = act; });
    return command;
  }

  void add_run() {
    CLI::App& command = add_command("run", "Measure suites, check every answer, and report",
                                    run_.plugin_folders, [this] { return run_command(run_); });
    add_run_options(command, run_);
    add_execution_options(command, run_);
    const auto read_wrapper = [this](const std::string& text) {
      run_.wrapper = CLI::detail::split_up(text);
      if (run_.wrapper.empty()) throw CLI::ValidationError("--wrap", "it needs a program");
    };
    command
        .add_option_function<std::string>(
            "--wrap", read_wrapper, "Launch each case, untimed, under a profiler or a debugger")
        ->option_text("PROGRAM")
        ->excludes("--format", "--out", "--parallel");

    CLI::Option* against =
        add_single(
            command, "--against", run_.against, "DIR",
            "Alternate with the sources and plugins of DIR, the suite's folder in another checkout")
            ->excludes("--wrap", "--parallel", "--resume");
    add_single(command, "--budget", run_.budget, "TIME", "The most that --against takes: 10min")
        ->needs(against);
    for (CLI::Option* option : add_comparison_options(command, run_.comparison))
      option->needs(against);
  }

  void add_report() {
    CLI::App& command =
        add_command("report", "Write reports from saved runs; several stand side by side",
                    report_.plugin_folders, [this] { return report_command(report_); });
    command.add_option("RUN", report_.runs, "A run's folder, its journal or its results JSON")
        ->option_text("...")
        ->required();
    add_report_options(command, report_);
  }

  void add_compare() {
    CLI::App& command =
        add_command("compare", "Judge each case of a saved run against an older one",
                    compare_.plugin_folders, [this] { return compare_command(compare_); });
    command.add_option("RUN", compare_.runs, "Saved runs, or Google Benchmark's JSON")
        ->option_text("OLD NEW")
        ->expected(2)
        ->required();
    add_report_options(command, compare_);
    add_comparison_options(command, compare_.comparison);
    add_single(command, "--match", compare_.comparison.match, "id|problem",
               "problem pairs each side's winner, across devices");
  }

  void add_tune() {
    CLI::App& command = add_command("tune", "Search solutions and their knobs for the fastest",
                                    tune_.plugin_folders, [this] { return tune_command(tune_); });
    add_run_options(command, tune_);
    add_single(command, "--budget", tune_.budget, "COUNT|TIME",
               "For each problem; without it, every candidate is tried");
    add_single(command, "--search", tune_.order, "ORDER",
               "guided (with a budget), random or exhaustive");
    command.add_flag("--resume", tune_.resume, "Go on with the search that --out holds")
        ->needs("--out");
  }

  void add_fleet() {
    CLI::App& group =
        *app_.add_subcommand("fleet", "Run a suite on many nodes, and name the bad ones")
             ->require_subcommand(1);
    CLI::App& run = add_command(
        "run", "Start a run on each node; what follows -- is the launcher's", fleet_.plugin_folders,
        [this] { return fleet_run_command(fleet_); }, &group);
    add_run_options(run, fleet_);
    add_execution_options(run, fleet_);
    run.get_option("--out")->required()->description("A folder that the nodes share");
    run.get_option("--dry-run")->description("Print the launcher's commands, and run none");
    add_single(run, "--launcher", fleet_.launcher, "slurm|mpi", "What starts the runs")->required();
    add_single(run, "--nodes", fleet_.nodes, "N", "That many, of the launcher's choice");
    add_single(run, "--nodelist", fleet_.nodelist, "LIST", "These, such as node[01-32]")
        ->excludes("--nodes");
    add_single(run, "--wait", fleet_.wait, "TIME",
               "For a node to start, and for each sign of life: 30min");
    run.add_flag("--sbatch", fleet_.prints_script, "Print a script for sbatch, and run nothing")
        ->excludes("--dry-run");
    add_judging_options(run, fleet_.report);
    run.add_option("--as-node", fleet_.as_node)->group("");
    run.add_option("--as-any-node", fleet_.as_any_node)->group("");

    CLI::App& report = add_command(
        "report", "Set the nodes' runs side by side", fleet_.report.plugin_folders,
        [this] { return fleet_report_command(fleet_.report); }, &group);
    add_single(report, "DIR", fleet_.report.folder, " ", "It holds a run's folder for each node")
        ->required();
    add_formats(report, fleet_.report.formats);
    add_single(report, "--nodelist", fleet_.report.nodelist, "LIST",
               "Those that left no run are missing");
    add_judging_options(report, fleet_.report);
  }

  /// Those after the -- of `fleet run`. Returns how many words are left.
  int take_launcher_arguments() {
    const Words& all = run_.command;
    const Words name{"fleet", "run"};
    auto end = std::ranges::find(all, "--");
    if (std::search(all.begin(), end, name.begin(), name.end()) == end) end = all.end();
    fleet_.command.assign(all.begin(), end);
    if (end != all.end()) fleet_.launcher_arguments.assign(end + 1, all.end());
    return static_cast<int>(fleet_.command.size());
  }

  void add_monitors() {
    add_profile_options(add_command("top", "Watch every device's sensors, and put them under load",
                                    load_.plugin_folders, [this] { return top_command(load_); }),
                        load_);
    CLI::App& command = add_command("load", "Keep devices busy for a time, checking their answers",
                                    load_.plugin_folders, [this] { return load_command(load_); });
    add_profile_options(command, load_);
    add_single(command, "--duration", load_.duration, "TIME", "How long: 1min");
    add_repeated(command, "--device", load_.flags.devices, "N,M",
                 "These devices of the backend, or all")
        ->delimiter(',');
    add_repeated(command, "--solution", load_.selection.solutions, "A,B",
                 "Choose among these solutions")
        ->delimiter(',');
    add_output_options(command, load_);
  }

  void add_profile() {
    CLI::App& group = *app_.add_subcommand("profile", "Keep named settings for top and load")
                           ->require_subcommand(1);
    const auto add_action = [&](const char* name, const char* help,
                                const char* subject) -> CLI::App& {
      CLI::App& command = add_command(
          name, help, profile_.plugin_folders,
          [this, name] {
            profile_.action = name;
            return profile_command(profile_);
          },
          &group);
      if (subject != nullptr)
        add_single(command, subject, profile_.subject, " ", "The profile's")->required();
      return command;
    };
    add_repeated(add_action("save", "Store a profile, or change keys of a stored one", "NAME"),
                 "--set", profile_.assignments, "KEY=VALUE",
                 "A key, such as workload=bandwidth or metadata.rack=7");
    add_action("show", "Print a profile's TOML", "NAME");
    add_table_format(add_action("list", "Show the stored profiles", nullptr), profile_.format);
    add_action("delete", "Remove a stored profile", "NAME");
    add_action("import", "Store the profile in a TOML file, under its own name", "FILE")
        .add_flag("--force", profile_.replaces, "Replace one of that name");
  }

  void add_list() {
    CLI::App& command = add_command("list", "Show what is installed", list_.plugin_folders,
                                    [this] { return list_command(list_); });
    add_single(command, "WHAT", list_.what, " ", join(listable()))->required();
    add_table_format(command, list_.format);
    add_repeated(command, "--backend", list_.backends, "A,B", "Look at these backends only")
        ->delimiter(',');
  }

  void add_plugin() {
    CLI::App& group = *app_.add_subcommand("plugin", "Start a plugin's project, or test a plugin")
                           ->require_subcommand(1);
    CLI::App& create = add_command(
        "new", "Write a small project that builds a working plugin", list_.plugin_folders,
        [this] { return plugin_new_command(new_plugin_); }, &group);
    add_single(create, "ROLE", new_plugin_.role, " ", "backend, workload, solution or reporter")
        ->required();
    add_single(create, "NAME", new_plugin_.folder, " ",
               "Of the plugin, and of the folder that it goes into")
        ->required();
    add_single(create, "--lang", new_plugin_.language, "c|c++", "c++ by default");
    CLI::App& check = add_command(
        "check", "Hold a plugin to the rules of the ABI", list_.plugin_folders,
        [this] { return plugin_check_command(list_); }, &group);
    add_single(check, "FILE", list_.what, " ", "The plugin's library")->required();
    add_table_format(check, list_.format);
  }

  /// For the supervisor, the build and the shells.
  void add_hidden() {
    const auto add = [this](const char* name, const std::function<void()>& act) {
      CLI::App* command = app_.add_subcommand(name)->group("")->fallthrough();
      command->add_option("WORDS", hidden_words_);
      command->callback([this, act] {
        act_ = [act] {
          act();
          return exit_success;
        };
      });
    };
    add("worker", [] { serve(); });
    add("manual", [this] { write_man_pages(help_of(app_), hidden_words_.at(0)); });
    add("complete", [this] {
      // The words after "assay complete --", as they were typed: the parser would change some.
      const auto first = run_.command.begin() + std::min<ptrdiff_t>(3, std::ssize(run_.command));
      for (const std::string& word : completions(help_of(app_), {first, run_.command.end()}))
        print(word + "\n");
    });
  }

  std::string explain_extra() {
    const std::string extra = app_.remaining(/*recurse=*/true).at(0);
    CLI::App* chosen = &app_;
    while (!chosen->get_subcommands().empty()) chosen = chosen->get_subcommands().front();
    Words known;
    if (!extra.starts_with('-')) {
      for (const CLI::App* command : chosen->get_subcommands({})) {
        if (!command->get_group().empty()) known.push_back(command->get_name());
      }
      return known.empty() ? in_quotes(extra) + " is one argument too many; see --help"
                           : unknown_name("command", extra, known);
    }
    for (const CLI::Option* option : chosen->get_options()) {
      if (option->nonpositional() && !option->get_group().empty())
        known.push_back(option->get_name());
    }
    return unknown_name("option", extra.substr(0, extra.find('=')), known);
  }

  CLI::App app_{"Benchmarks compute devices, and checks every answer.", "assay"};
  std::string log_level_ = name_of(LogLevel::normal);
  RunArguments run_;
  TuneArguments tune_;
  ReportArguments report_;
  CompareArguments compare_;
  FleetRunArguments fleet_;
  LoadArguments load_;
  ProfileArguments profile_;
  SuiteArguments validate_;
  ListArguments list_;
  NewPluginArguments new_plugin_;
  Words hidden_words_;
  std::function<int()> act_;
};

/// If a standard stream were closed, the next file to be opened would get what is meant for it.
void fill_standard_streams() {
  for (int stream = 0; stream <= 2; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

}  // namespace
}  // namespace assay::host

int main(int count, char** arguments) {
  using namespace assay::host;
  fill_standard_streams();
  if (const auto level = assay::environment(wrapped_worker_variable)) {
    unsetenv(wrapped_worker_variable);
    set_log_level(enum_named<LogLevel>(*level).value_or(LogLevel::normal));
    serve(/*is_wrapped=*/true);
  }
  return status_of([&] { return CommandLine().run(count, arguments); });
}
