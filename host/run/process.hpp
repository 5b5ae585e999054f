// A child that runs this same executable, at the head of a process group of its own.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <assay/words.hpp>

namespace assay::host {

class Process {
 public:
  /// Each pair of `descriptors` is one of ours, and its number in the child. Throws Failed.
  Process(Words arguments, const std::vector<std::pair<int, int>>& descriptors);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  /// Kills the whole group.
  ~Process();

  int id() const { return id_; }
  /// Such as "exited with status 0". Nothing while it runs.
  std::optional<std::string> ending() const;

 private:
  int id_ = 0;
};

}  // namespace assay::host
