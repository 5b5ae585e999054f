#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace assay::host {

/// What plugins print in one worker. It goes to the log line by line, up to a limit for each
/// request.
class Chatter {
 public:
  void take(std::string_view printed);
  /// Ends a request, and returns the last line that was printed during it.
  std::string flush();

 private:
  void end_line();

  std::string line_;
  std::string last_line_;
  uint64_t logged_bytes_ = 0;
};

}  // namespace assay::host
