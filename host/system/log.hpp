// The log on standard error, and the status line that stays beneath it on a terminal.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>

namespace assay::host {

/// Each level shows its own messages and those of the levels before it.
enum class LogLevel {
  error,    ///< What makes the exit status other than 0.
  terse,    ///< Warnings, and the outcome in a line.
  normal,   ///< Progress, and what plugins print.
  verbose,  ///< Each round as it ends.
  debug,    ///< Workers, plugins and each sample.
};
constexpr std::array<std::string_view, 5> names_of(LogLevel /*type*/) {
  return {"error", "terse", "normal", "verbose", "debug"};
}

void set_log_level(LogLevel level);
LogLevel log_level();
inline bool logs(LogLevel level) { return level <= log_level(); }

/// Any text is safe to pass, from any thread. Lines after the first are indented.
void log(LogLevel level, std::string_view text);

/// The last message of the level `error`.
std::string last_error();

/// Hands every message, whatever its level, to `handler` instead.
void redirect_log(std::function<void(LogLevel, std::string_view)> handler);

/// Replaces the status line. Empty text removes it.
void show_status(std::string_view line);

}  // namespace assay::host
