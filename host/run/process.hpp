// A child that runs this same executable.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <assay/words.hpp>

namespace assay::host {

class Process {
 public:
  /// Each pair is one of our descriptors, and its number in the child.
  using Descriptors = std::vector<std::pair<int, int>>;

  /// At the head of a process group of its own, with no input. Throws Failed.
  Process(Words arguments, const Descriptors& descriptors);
  /// Through `wrapper`, a command that gets the executable as its last argument. It stays in our
  /// group and keeps our input, so that a debugger can use the terminal. `variable` is NAME=VALUE.
  Process(Words wrapper, std::string variable, const Descriptors& descriptors);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  /// Kills it, with its group if it has one.
  ~Process();

  int id() const { return id_; }
  /// Such as "exited with status 0". Nothing while it runs.
  std::optional<std::string> ending() const;

 private:
  int id_ = 0;
};

}  // namespace assay::host
