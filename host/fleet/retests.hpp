// Nodes that were tested again, of which only the newest run counts.
#pragma once

#include <map>
#include <set>

#include "host/fleet/fleet_digest.hpp"

namespace assay::host {

/// Where the runs go that a node's later ones replace. It is hidden, so no report reads it.
std::string earlier_runs_of(const std::string& node_folder);

/// Empties a node's folder for a new run, and keeps what it held. Throws Failed.
void set_run_aside(const std::string& node_folder);

/// What tells whether two runs are of one machine.
struct RunOrigin {
  RunOrigin(std::string its_label, const RunDigest& digest, bool is_in_a_roster);

  std::string label;  ///< Its path from the fleet's folder.
  std::string host;
  std::time_t started;
  bool is_in_roster;
  std::set<std::string> uuids;
};

/// The label of each run that is not its machine's newest, with that of the newest.
std::map<std::string, std::string> superseded_runs(const std::vector<RunOrigin>& runs);

}  // namespace assay::host
