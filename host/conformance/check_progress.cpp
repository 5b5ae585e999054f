#include "host/conformance/check_progress.hpp"

#include <utility>

#include <fmt/core.h>
#include <unistd.h>

#include <assay/text.hpp>

#include "common/unicode.hpp"
#include "host/run/heartbeat.hpp"
#include "host/system/log.hpp"
#include "host/system/terminal.hpp"

namespace assay::host {

CheckProgress::CheckProgress()
    : has_status_line_(logs(LogLevel::normal) && is_terminal(STDERR_FILENO)) {
  listen_to_heartbeat([this](uint64_t, uint64_t, const std::string&) { show(); });
}

void CheckProgress::finish() {
  listen_to_heartbeat({});
  if (std::exchange(has_status_line_, false)) show_status("");
}

void CheckProgress::begin_rule(const std::string& rule, const std::string& subject) {
  rule_ = rule;
  subject_ = subject;
  show();
}

void CheckProgress::begin_case(const std::string& id) {
  subject_ = id;
  log(LogLevel::verbose, fmt::format("{}: trying {}", rule_, id));
  show();
}

void CheckProgress::show() {
  const auto now = Clock::now();
  const std::string line =
      fmt::format("[{} s] {}{}: {}", (now - started_) / std::chrono::seconds(1),
                  table_ > 0 ? fmt::format("table {} of {}, ", table_, tables_) : "", rule_,
                  printable(subject_));
  if (has_status_line_) return show_status(cut_to_width(line, terminal_columns(STDERR_FILENO) - 1));
  if (now < next_line_) return;
  next_line_ = now + std::chrono::seconds(10);
  log(LogLevel::normal, line);
}

}  // namespace assay::host
