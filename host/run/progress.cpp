#include "host/run/progress.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <unistd.h>

#include <assay/text.hpp>

#include "common/unicode.hpp"
#include "host/run/heartbeat.hpp"
#include "host/system/log.hpp"
#include "host/system/terminal.hpp"

namespace assay::host {
namespace {

std::string time_left(const ProgressState& state) {
  if (state.done == 0) return "";
  const double share_left =
      static_cast<double>(state.total - state.done) / static_cast<double>(state.done);
  const auto seconds = static_cast<int64_t>(std::ceil(to_ns(state.elapsed) * share_left / 1e9));
  if (seconds < 60) return fmt::format(", {} s left", seconds);
  if (seconds < 3600) return fmt::format(", {} min {:02} s left", seconds / 60, seconds % 60);
  return fmt::format(", {} h {:02} min left", seconds / 3600, seconds / 60 % 60);
}

}  // namespace

std::string progress_line(const ProgressState& state, size_t columns) {
  constexpr uint64_t width = 20;
  std::string bar(width * state.done / std::max<uint64_t>(state.total, 1), '#');
  bar.resize(width, '.');
  const std::string line = fmt::format("[{}] {}/{}{}  {}", bar, state.done, state.total,
                                       time_left(state), printable(state.current));
  return std::string(cut_to_width(line, columns - 1));  // A line that wraps cannot be erased.
}

Progress::Progress(uint64_t rounds)
    : is_shown_(logs(LogLevel::normal) && is_terminal(STDERR_FILENO)) {
  state_.total = rounds;
}

Progress::~Progress() {
  if (is_shown_) show_status("");
}

void Progress::begin(const std::string& id) {
  state_.current = id;
  draw();
}

void Progress::draw() {
  heartbeat(state_.done, state_.total);
  const auto now = Clock::now();
  if (!is_shown_ || now - drawn_ < std::chrono::milliseconds(100)) return;
  drawn_ = now;
  state_.elapsed = now - started_;
  show_status(progress_line(state_, terminal_columns(STDERR_FILENO)));
}

}  // namespace assay::host
