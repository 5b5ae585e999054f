// Starting the agents of a collective's ranks, and waiting for each to connect.
#pragma once

#include <list>

#include "common/process.hpp"
#include "host/plan/cluster.hpp"
#include "host/run/rank_link.hpp"
#include "host/system/tcp.hpp"

namespace assay::host {

class RankLaunch {
 public:
  /// On this machine alone, the launcher starts them only if that is `required`. Throws Unavailable
  /// if it is not installed, or Failed.
  RankLaunch(const Cluster& cluster, uint64_t per_node, bool is_launcher_required);
  /// Agents end once their links are closed. It waits a little for that, and then ends them.
  ~RankLaunch();

  /// Once. Returns their links in the order of the ranks, which fill one node after another. Throws
  /// Failed, naming the nodes that are missing, or Interrupted.
  std::vector<RankLink> await_ranks(Duration limit);

 private:
  bool admit(RankLink& caller);
  [[noreturn]] void fail(const std::string& how) const;

  Cluster cluster_;
  uint64_t per_node_;
  std::string program_;
  std::string secret_;
  TcpListener listener_;
  Descriptor printed_ = memory_file("launcher output");
  std::list<Process> processes_;
  std::vector<std::vector<RankLink>> joined_;  ///< By node.
  bool have_all_joined_ = false;
};

}  // namespace assay::host
