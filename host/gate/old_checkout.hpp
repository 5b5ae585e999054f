// Finding in another checkout what a suite uses in this one.
#pragma once

#include "host/plan/plan.hpp"

namespace assay::host {

class OldCheckout {
 public:
  /// The suite's folder in each of the two.
  OldCheckout(std::string new_folder, std::string old_folder);

  /// What lies from the old folder as `path` does from the new one. Nothing if that does not exist,
  /// or is the same file.
  std::optional<std::string> counterpart_of(const std::string& path) const;
  /// Each folder of plugins that has a counterpart is replaced by it.
  Words search_path(Words folders) const;
  /// What the old side defines in the place of one of the new side's suites: `counterpart`, its own
  /// version of that suite, or without one the same solutions with their files from there.
  Suite suite(Suite suite, std::optional<Suite> counterpart) const;

 private:
  NodePtr with_old_paths(const Node& node) const;

  std::string new_folder_;
  std::string old_folder_;
};

/// Whether the two take every plugin, source and key from the same place, and have the same knobs.
bool share_all_code(const PlannedCase& one, const PlannedCase& other);

}  // namespace assay::host
