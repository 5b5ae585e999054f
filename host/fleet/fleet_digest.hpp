// Many runs' results, reduced to what judging a fleet needs, so that thousands fit in memory.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "host/fleet/run_configuration.hpp"
#include "host/registry/offers.hpp"
#include "host/results/fleet.hpp"
#include "host/results/result.hpp"

namespace assay::host {

/// A result without its samples.
struct Outcome {
  std::string id;
  std::string device;  ///< Its id.
  Status status = Status::ok;
  std::string message;
  Column column;
  double rate = 0;
  bool counts_errors = false;  ///< Of its memory: a card may have ECC off, or its sensors be lost.
  bool is_verified = true;     ///< False only under `verify: false`.
  bool has_answer = true;
  Value errors{};  ///< Its sensors' readings of them.
};

struct RunDigest {
  RunHeader run;  ///< Only the parts that judging reads.
  std::vector<Outcome> outcomes;
  RunConfiguration configuration{};
  std::string cases_hash{};
};

using Workloads = std::vector<WorkloadOffer>;

/// `workloads` say which of their parameters names a second device.
RunDigest digest(const RunResults& results, const Workloads& workloads);

/// What a host list calls it.
const std::string& host_of(const FleetNode& node);

/// A column's id, for the device of that index.
std::string case_id(const Group& group, const Column& column, uint64_t index);

/// The fleet before any node is compared with another: it has what each one's own run says.
class FleetDigest {
 public:
  /// Returns the node, until the next is added.
  FleetNode& add(const std::string& name, const RunDigest& digest);
  FleetNode& add_missing(const std::string& name, const std::string& reason);
  /// By its place in the fleet. Its run is then meant to be later than the others.
  void mark_retested(size_t node) { configurations_.at(node).is_retest = true; }

  Fleet& fleet() { return fleet_; }
  const Fleet& fleet() const { return fleet_; }
  std::optional<size_t> column_of(size_t group, const std::string& id) const;
  /// Why a node's device did not run a case; empty if it does not say.
  std::string why_skipped(size_t node, const std::string& id) const;
  /// The cases that every device skipped, each with one device's reason.
  std::map<std::string, std::string> never_run() const;
  /// How the nodes were run, where that may change their rates: each setup, with its nodes.
  const std::map<std::string, std::vector<size_t>>& setups() const { return setups_; }
  /// Of each node that left a run, by its place in the fleet.
  const std::map<size_t, RunConfiguration>& configurations() const { return configurations_; }
  /// The columns' ids of the cases that were timed with no check of the answer.
  const std::set<std::string>& unverified() const { return unverified_; }

 private:
  FleetDevice add_device(const RunDevice& device);
  size_t add_column(size_t group, const Column& column);
  void note_skip(const Outcome& outcome);

  Fleet fleet_;
  std::map<std::pair<std::string, std::string>, size_t> groups_;  ///< By backend and name.
  std::vector<std::unordered_map<std::string, size_t>> columns_;  ///< Of each group.
  /// By a case's id and then the reason, as most nodes skip the same for the same: the nodes.
  std::unordered_map<std::string, std::map<std::string, std::vector<size_t>>> skips_;
  std::map<std::string, std::string> skipped_columns_;
  std::map<std::string, std::vector<size_t>> setups_;
  std::map<size_t, RunConfiguration> configurations_;
  std::set<std::string> unverified_;
};

}  // namespace assay::host
