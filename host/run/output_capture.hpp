#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "common/words.hpp"

namespace assay::host {

/// What plugins print in one worker. It goes to the log line by line, up to a limit for each
/// request.
class OutputCapture {
 public:
  void take(std::string_view printed);
  /// Ends a request, and returns the last line that was printed during it.
  std::string flush();
  /// Those that were logged since the last call.
  Words take_lines() { return std::exchange(lines_, {}); }

 private:
  void end_line();

  std::string line_;
  std::string last_line_;
  Words lines_;
  uint64_t logged_bytes_ = 0;
};

}  // namespace assay::host
