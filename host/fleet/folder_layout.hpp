// Where the runs lie in a fleet's folder, whoever put them there.
#pragma once

#include "common/words.hpp"

namespace assay::host {

/// Paths, each in the order of their names.
struct Layout {
  Words runs;          ///< Folders and files that hold one, or the remains of one.
  Words without_runs;  ///< Folders with no run at any depth.
  Words with_rosters;  ///< Folders that `fleet run` has written a roster in.
};

Layout layout_of(const std::string& folder);

}  // namespace assay::host
