// Declaring a command and its options. Help, man pages and completions follow from that.
#pragma once

#include <functional>

#include <CLI/CLI.hpp>

#include "host/pipeline/context.hpp"

namespace assay::host {

/// An option has a `name`, a variable that it sets, a word for its `value` in the help, and a line
/// of `help`. The variable must outlive the parsing, so each command keeps its own in statics.
class Command {
 public:
  /// Returns the exit status.
  using Action = std::function<int(Context&)>;

  /// Parsing sets `chosen` to the action of the command that was named.
  Command(CLI::App& app, Context& context, Action& chosen)
      : app_(app), context_(context), chosen_(chosen) {}

  /// A command within this one, with the options that all have.
  Command add(const char* name, const char* help, const Action& action) const;
  /// A command that only holds others.
  Command group(const char* name, const char* help) const;

  CLI::Option* text(const char* name, std::string& to, const char* value,
                    const std::string& help) const;
  /// One value for each use of the option, so that a suite's name may follow it.
  CLI::Option* repeated(const char* name, Words& to, const char* value, const char* help) const;
  /// The same, and commas separate values too.
  CLI::Option* list(const char* name, Words& to, const char* value, const char* help) const;
  CLI::Option* flag(const char* name, bool& to, const char* help) const;

  /// An Invalid that `parse` throws goes into the context's diagnostics, so that it is shown
  /// together with the faults of the suites.
  template <class Field, class Parse>
  CLI::Option* parsed(const char* name, Field& to, Parse parse, const char* value,
                      const char* help) const {
    return single(name, value, help, [&to, parse, name, &context = context_](const auto& written) {
      context.diagnostics.attempt(Position::of(name), [&] { to = parse(written); });
    });
  }

  void add_log_level() const;
  /// --format, of a command that writes reports.
  void add_formats(std::vector<LocatedText>& to) const;
  /// --format, of a command that prints a Printout.
  void add_table_format(bool& is_json) const;

  CLI::App& app() const { return app_; }
  Context& context() const { return context_; }

 private:
  CLI::Option* single(const char* name, const char* value, const std::string& help,
                      const std::function<void(const std::string&)>& take) const;

  CLI::App& app_;
  Context& context_;
  Action& chosen_;
};

}  // namespace assay::host
