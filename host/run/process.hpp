// A child process, which ends with its owner.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/words.hpp"

namespace assay::host {

class Process {
 public:
  /// Each pair is one of our descriptors, and its number in the child.
  using Descriptors = std::vector<std::pair<int, int>>;

  /// At the head of a process group of its own, with no input. Throws Failed.
  Process(const std::string& program, Words arguments, const Descriptors& descriptors);
  /// Through `wrapper`, a command that gets this executable as its last argument. It stays in our
  /// group and keeps our input, so that a debugger can use the terminal. `variable` is NAME=VALUE.
  Process(Words wrapper, std::string variable, const Descriptors& descriptors);
  /// A copy of this process, which must have no other thread. It exits with 0 once `body` returns.
  explicit Process(const std::function<void()>& body);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  /// Kills it, with its group if it has one.
  ~Process();

  int id() const { return id_; }
  void ask_to_end() const;
  /// Such as "exited with status 0". Nothing while it runs.
  std::optional<std::string> ending() const;
  bool has_succeeded() const { return ending() == "exited with status 0"; }

 private:
  int id_ = 0;
};

}  // namespace assay::host
