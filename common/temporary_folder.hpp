// A private temporary folder, for a compiler or a checkout.
#pragma once

#include <optional>
#include <string>

#include "common/descriptor.hpp"
#include "common/process.hpp"

namespace assay {

/// Its owner may be killed at any moment, so another process removes the folder once the owner and
/// what it `run`s have ended. If that process is killed too, the owner of a later folder does so.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();

  std::string path(const std::string& name) const { return folder_ + "/" + name; }
  /// Returns the file's path.
  std::string write(const std::string& name, std::string_view text) const;
  /// Runs a program in `working_folder`, with its own temporary files in this one.
  ProgramResult run(const Words& command, const std::string& working_folder) const;

 private:
  std::string folder_;
  Descriptor lock_;
  Pipe in_use_ = make_pipe();  ///< Nobody writes it. The remover waits for its writers to end.
  std::optional<Process> remover_;
};

}  // namespace assay
