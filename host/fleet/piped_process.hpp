// Another program, whose output is read line by line.
#pragma once

#include "common/descriptor.hpp"
#include "common/process.hpp"

namespace assay::host {

class PipedProcess {
 public:
  /// Its standard output and error come through one pipe. Throws Failed.
  explicit PipedProcess(const Words& command);

  /// The whole lines that it has written since the last call. It does not wait.
  Words take_lines();
  /// Readable when there is more to take; negative once there can be no more.
  int descriptor() const { return output_.get(); }
  const Process& process() const { return *process_; }

 private:
  Descriptor output_;
  std::string pending_;
  std::optional<Process> process_;
};

struct CapturedOutput {
  bool succeeded = false;
  Words lines;
};

/// Runs a quick command to its end, for a minute at most. Throws Interrupted.
CapturedOutput capture_output(const Words& command);

/// As a shell would take it.
std::string shell_text(const Words& command);

}  // namespace assay::host
