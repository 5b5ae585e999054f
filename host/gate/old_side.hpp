// Finding in another checkout what a suite uses in this one.
#pragma once

#include "host/plan/plan.hpp"

namespace assay::host {

class OldSide {
 public:
  /// The suite's folder in each of the two.
  OldSide(std::string new_folder, std::string old_folder);

  /// What lies from the old folder as `path` does from the new one. Nothing if that does not exist,
  /// or is the same file.
  std::optional<std::string> twin_of(const std::string& path) const;
  /// Each folder of plugins that has a twin is replaced by it.
  Words search_path(Words folders) const;
  /// With its own kernels and workloads read from there.
  Suite suite(Suite suite) const;

 private:
  NodePtr with_twins(const Node& node) const;

  std::string new_folder_;
  std::string old_folder_;
};

/// Whether the two take every plugin and every source from the same place.
bool share_all_code(const PlannedCase& one, const PlannedCase& other);

}  // namespace assay::host
