// A git revision as the old side of the gate.
#pragma once

#include <string>

#include "common/temporary_folder.hpp"

namespace assay::host {

/// A commit's files in a temporary folder. It only reads the repository: the index, the working
/// tree and the list of worktrees stay as they are.
class GitRevision {
 public:
  /// `revision` is of the repository that holds `suite_folder`. Throws InputError.
  GitRevision(const std::string& revision, const std::string& suite_folder);

  /// The suite's folder among the commit's files.
  std::string suite_folder() const { return copy_of_path(suite_folder_); }
  /// Such as "1a2b3c4 (Unroll the inner loop)".
  const std::string& description() const { return description_; }

  /// Adds a file of the working tree, if the commit lacks it and git does not track it.
  void add_if_untracked(const std::string& file) const;

 private:
  std::string copy_of_path(const std::string& path) const { return folder_.path("root") + path; }
  void check_out(const std::string& repository, const std::string& commit) const;
  void link_surroundings() const;

  std::string suite_folder_;
  std::string top_;  ///< Of the working tree.
  std::string description_;
  TemporaryFolder folder_;
};

}  // namespace assay::host
