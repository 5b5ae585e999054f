#include "host/cli/command_line.hpp"

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include <fcntl.h>

#include "common/descriptor.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/manual.hpp"
#include "host/run/header.hpp"
#include "host/run/rank_agent.hpp"
#include "host/suite/suite_file.hpp"
#include "host/system/record.hpp"
#include "host/system/standard_paths.hpp"
#include "host/system/version.hpp"
#include "host/worker/serve.hpp"

namespace assay::host {
namespace {

/// Without what is hidden.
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

/// For the supervisor, the build and the shells.
void add_hidden_commands(Command& program) {
  static Words operands;
  const auto add = [&](const char* name, const std::function<void(const Words& typed)>& action) {
    const Command command = program.add(name, "", [action](Context& context) {
      action(context.command);
      return exit_success;
    });
    command.app().group("")->fallthrough()->add_option("WORDS", operands);
  };
  add("worker", [](const Words&) { serve(); });
  add("rank", [](const Words&) { serve_rank(operands.empty() ? machine_name() : operands[0]); });
  add("manual", [&](const Words&) { write_man_pages(help_of(program.app()), operands.at(0)); });
  add("complete", [&](const Words& typed) {
    // The words after "assay complete --", as they were typed: the parser would change some.
    const Words words(typed.begin() + std::min<ptrdiff_t>(3, std::ssize(typed)), typed.end());
    for (const std::string& word : completions(help_of(program.app()), words)) print(word + "\n");
  });
}

std::string explain_extra_word(const CLI::App& app) {
  const std::string extra = app.remaining(/*recurse=*/true).at(0);
  const CLI::App* chosen = &app;
  while (!chosen->get_subcommands().empty()) chosen = chosen->get_subcommands().front();
  CommandHelp help = help_of(*chosen);
  if (extra.starts_with('-')) {
    std::erase_if(help.options, [](const OptionHelp& each) { return !each.name.starts_with('-'); });
    return unknown_name("option", extra.substr(0, extra.find('=')), names_of_each(help.options));
  }
  return help.commands.empty() ? in_quotes(extra) + " is one argument too many; see --help"
                               : unknown_name("command", extra, names_of_each(help.commands));
}

int parse_and_run(const Words& words) {
  CLI::App app("Benchmarks compute devices, and checks every answer.", "assay");
  app.set_version_flag("--version", std::string("assay ") + version);
  app.require_subcommand(0, 1);
  app.footer("Try `assay run quick`, or `assay COMMAND --help`.");
  Context context;
  context.command = words;
  Command::Action chosen;
  Command program(app, context, chosen);
  program.add_log_level();
  for (const auto add : all_commands) add(program);
  add_hidden_commands(program);

  try {
    app.parse(Words(context.command.rbegin(), context.command.rend() - 1));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ExtrasError&) {
    throw InputError({}, explain_extra_word(app));
  } catch (const CLI::ParseError& fault) {
    throw InputError({}, std::string(fault.what()) + "; see --help");
  }
  search_plugin_folders_for_suites(search_path(context.plugin_folders));
  if (chosen) return chosen(context);
  std::cerr << app.help();
  return exit_bad_input;
}

/// If a standard stream were closed, the next file to be opened would get what is meant for it.
void fill_standard_streams() {
  for (int stream = 0; stream <= 2; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

}  // namespace

int run_command_line(const Words& words) {
  fill_standard_streams();
  serve_if_wrapped();
  const int status = status_of([&] { return parse_and_run(words); });
  // A mistake in the command is no commit's fault.
  return status == exit_bad_input && contains(words, "--bisect") ? exit_bisect_abort : status;
}

}  // namespace assay::host
