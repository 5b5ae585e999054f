// What a node tells `fleet run`: lines on its standard output, which every launcher passes back.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace assay::host {

struct NodeStatus {
  std::string node;
  uint64_t done = 0;  ///< Rounds.
  uint64_t total = 0;
  std::optional<uint64_t> exit_status{};  ///< In its last one: what `run` would exit with.
  std::string cause{};                    ///< With it, the last error; before, what holds it up.

  static void fields(auto& self, auto&& field) {
    field("node", self.node);
    field("done", self.done);
    field("total", self.total);
    field("status", self.exit_status);
    field("cause", self.cause);
  }
};

/// Nothing for a line of the launcher's own.
std::optional<NodeStatus> read_node_status(std::string_view line);

/// This machine's name; with a number after it, if a run with the same `token` has taken that.
std::string claim_node_name(const std::string& fleet_folder, const std::string& token);
void drop_claim(const std::string& fleet_folder, const std::string& node, const std::string& token);

/// From now on, this process's log goes to log.txt there.
void log_into(const std::string& folder);

/// Calls `run` with the node's folder, keeps its log there, and signals until it has ended. That is
/// done in a child, because MPI ends all of its ranks when one is killed.
void serve_as_node(const std::string& fleet_folder, const std::string& node,
                   const std::function<int(const std::string& folder)>& run);

}  // namespace assay::host
