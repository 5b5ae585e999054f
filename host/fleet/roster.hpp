// What `fleet run` keeps in its folder: the nodes that were asked for, so that one which left
// nothing is still missed.
#pragma once

#include <optional>

#include <assay/value.hpp>

#include "common/words.hpp"
#include "host/results/run_header.hpp"
#include "host/system/record.hpp"

namespace assay::host {

struct RosterEntry {
  std::string name;  ///< And its folder's. Empty until one that MPI chose is heard of.
  std::optional<std::string> trouble{};  ///< Why its run did not start, end or succeed.

  ASSAY_FIELDS(name, trouble)
};

struct Roster {
  RunRequest run;
  std::vector<RosterEntry> nodes;
  bool are_chosen_by_mpi = false;

  ASSAY_FIELDS(run, nodes, are_chosen_by_mpi)
};

std::string roster_file(const std::string& folder);

/// Nothing if the folder has none. Throws InputError for one that is damaged.
std::optional<Roster> read_roster(const std::string& folder);
void write_roster(const std::string& folder, const Roster& roster);

}  // namespace assay::host
