// The whole terminal, through ncurses.
#pragma once

#include "common/descriptor.hpp"
#include "common/process.hpp"
#include "host/monitor/top_view.hpp"

namespace assay::host {

/// Keys that type nothing; any other is its byte.
enum Key { key_up = 256, key_down, key_left, key_right, key_erase, key_resize, key_hang_up };

/// The terminal is as it was when this ends, even if the process is killed.
class Screen {
 public:
  /// Standard input and output must be a terminal. Throws Failed if it is of an unknown kind.
  Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  static Canvas canvas();
  static void show(const std::vector<Line>& lines);
  /// It does not wait.
  static std::optional<int> next_key();

 private:
  Descriptor liveness_pipe_;
  std::optional<Process> restorer_;
};

}  // namespace assay::host
