#include "host/system/log.hpp"

#include <cstdio>
#include <mutex>
#include <string>

#include <assay/text.hpp>

#include "common/words.hpp"

namespace assay::host {
namespace {

constexpr std::string_view erase_line = "\r\033[K";

LogLevel threshold = LogLevel::normal;
std::function<void(LogLevel, std::string_view)> diversion;
std::string status;
std::string latest_error;
std::mutex writing;

void put(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

void set_log_level(LogLevel level) { threshold = level; }
LogLevel log_level() { return threshold; }

void redirect_log(std::function<void(LogLevel, std::string_view)> handler) {
  diversion = std::move(handler);
}

void log(LogLevel level, std::string_view text) {
  const std::lock_guard lock(writing);
  if (diversion) return diversion(level, text);
  if (level == LogLevel::error) latest_error = text;
  if (!logs(level)) return;
  std::string shown(status.empty() ? "" : erase_line);
  std::string_view indent;
  for (const std::string& line : split(text, '\n')) {
    shown.append(indent).append(printable(line)).append("\n");
    indent = "  ";
  }
  put(shown + status);
}

std::string last_error() {
  const std::lock_guard lock(writing);
  return latest_error;
}

void show_status(std::string_view line) {
  const std::lock_guard lock(writing);
  if (line == status) return;
  status = line;
  put(std::string(erase_line) + status);
}

}  // namespace assay::host
