#include "host/fleet/gathering.hpp"

#include <algorithm>
#include <deque>
#include <future>
#include <set>
#include <thread>

#include <fmt/core.h>

#include "host/fleet/folder_layout.hpp"
#include "host/fleet/hostlist.hpp"
#include "host/fleet/resolved_suite.hpp"
#include "host/fleet/retests.hpp"
#include "host/fleet/roster.hpp"
#include "host/report/saved_run.hpp"
#include "host/suite/diagnostics.hpp"
#include "host/system/files.hpp"

namespace assay::host {
namespace {

constexpr unsigned most_readers = 8;

/// Or why it cannot be read.
using Read = std::variant<RunDigest, std::string>;

Read read_digest(const std::string& path, const Workloads& workloads) {
  try {
    return digest(load_run(path), workloads);
  } catch (const std::exception& fault) {
    return fault.what();
  }
}

/// In order, while other threads read ahead.
void read_each(const Words& paths, const Workloads& workloads,
               const std::function<void(const std::string&, const Read&)>& take) {
  const size_t readers = std::clamp(std::thread::hardware_concurrency(), 1U, most_readers);
  std::deque<std::future<Read>> ahead;
  for (size_t taken = 0; taken < paths.size(); ++taken) {
    while (ahead.size() <= readers && taken + ahead.size() < paths.size())
      ahead.push_back(std::async(std::launch::async, read_digest, paths[taken + ahead.size()],
                                 std::cref(workloads)));
    take(paths[taken], ahead.front().get());
    ahead.pop_front();
  }
}

/// A label is a path from the fleet's folder, without a file's extension.
class Gatherer {
 public:
  Gatherer(const std::string& folder, const Words& expected,
           std::map<std::string, std::string> superseded = {})
      : folder_(absolute_path(folder)),
        expected_(expected.begin(), expected.end()),
        superseded_(std::move(superseded)) {}

  const std::vector<RunOrigin>& origins() const { return origins_; }

  FleetDigest gather(const Workloads& workloads) {
    const Layout layout = layout_of(folder_);
    for (const std::string& folder : layout.with_rosters) expect_roster_of(folder);
    read_each(layout.runs, workloads,
              [&](const std::string& path, const Read& found) { take(path, found); });
    add_absent(layout.without_runs);
    add_unseen();
    rename_duplicates();
    note_resumed();
    note_retests();
    return std::move(fleet_digest_);
  }

 private:
  std::string label_of(const std::string& path) const {
    const std::string place = relative_path(folder_, path);
    const bool has_extension = is_file(path) || place.ends_with(".json");
    return has_extension ? place.substr(0, place.rfind('.')) : place;
  }

  void expect_roster_of(const std::string& folder) {
    const Roster roster = read_roster(folder).value_or(Roster{});
    if (fleet_digest_.fleet().suite.empty())
      fleet_digest_.fleet().suite = from_value<ResolvedSuite>(roster.run.resolved_suite).name;
    folders_of_nodes_.insert(label_of(folder));
    for (const RosterEntry& node : roster.nodes) {
      const std::string unnamed = "unnamed node " + std::to_string(absent_.size() + 1);
      absent_.emplace(path_from(label_of(folder), node.name.empty() ? unnamed : node.name),
                      node.trouble.value_or(""));
    }
  }

  void take(const std::string& path, const Read& found) {
    const std::string label = label_of(path);
    const auto awaited = absent_.extract(label);
    if (const auto* fault = std::get_if<std::string>(&found)) {
      absent_[label] = *fault;
      return;
    }
    if (superseded_.contains(label)) return;
    const auto& run = std::get<RunDigest>(found);
    origins_.emplace_back(label, run, !awaited.empty());
    if (!run.run.resumed.empty()) resumed_.push_back(labels_.size());
    FleetNode& node = fleet_digest_.add(run.run.machine.name.value_or(""), run);
    const bool has_earlier_runs = is_folder(earlier_runs_of(path));
    if (has_earlier_runs) retested_.push_back(node.name);
    if (has_earlier_runs ||
        std::ranges::any_of(superseded_, [&](const auto& each) { return each.second == label; }))
      fleet_digest_.mark_retested(labels_.size());
    labels_.push_back(label);
    if (without_domain(name_in(label)) == without_domain(node.name))
      folders_of_nodes_.insert(folder_of(label));
    if (run.run.complete) return;
    const std::string cause = awaited && !awaited.mapped().empty() ? ": " + awaited.mapped() : "";
    node.findings.push_back(
        {Health::missing, "its run ends after " + counted(run.outcomes.size(), "case") + cause});
  }

  void add_missing(const std::string& name, const std::string& label, const std::string& trouble) {
    fleet_digest_.add_missing(name, trouble.empty() ? "it left no run" : trouble);
    labels_.push_back(label);
  }

  void add_absent(const Words& empty_folders) {
    const std::set<std::string> taken(labels_.begin(), labels_.end());
    for (const std::string& path : empty_folders) {
      const std::string label = label_of(path);
      if (is_a_node(label) && !taken.contains(label)) absent_.emplace(label, "");
    }
    for (const auto& [label, trouble] : absent_) add_missing(node_at(label), label, trouble);
  }

  /// Those that are expected, and that match no name of a node so far.
  void add_unseen() {
    std::set<std::string> seen;
    for (const FleetNode& node : fleet_digest_.fleet().nodes)
      seen.insert({node.name, without_domain(node.name)});
    for (const std::string& label : labels_)
      seen.insert({name_in(label), split(label, '/').front()});
    for (const std::string& name : expected_) {
      if (!seen.contains(name)) add_missing(name, name, "");
    }
  }

  bool is_a_node(const std::string& label) const {
    return folders_of_nodes_.contains(folder_of(label));
  }

  /// The name of the node whose run should lie there.
  std::string node_at(const std::string& label) const {
    const Words steps = split(label, '/');
    if (is_a_node(label)) return steps.back();
    const auto named = std::ranges::find_if(
        steps, [&](const std::string& step) { return expected_.contains(step); });
    return named != steps.end() ? *named : steps.front();
  }

  void rename_duplicates() {
    std::vector<FleetNode>& nodes = fleet_digest_.fleet().nodes;
    std::map<std::string, size_t> counts;
    for (const FleetNode& node : nodes) ++counts[node.name];
    for (size_t index = 0; index < nodes.size(); ++index) {
      if (counts[nodes[index].name] > 1)
        nodes[index].host = std::exchange(nodes[index].name, labels_[index]);
    }
    for (const auto& [name, count] : counts) {
      if (count < 2) continue;
      fleet_digest_.fleet().notes.push_back(std::to_string(count) + " nodes are called " + name +
                                            ", so they are named after their folders.");
    }
  }

  void note_resumed() {
    if (resumed_.empty()) return;
    std::set<std::string> hosts;
    for (const size_t index : resumed_) hosts.insert(host_of(fleet_digest_.fleet().nodes[index]));
    fleet_digest_.fleet().notes.push_back(
        "The runs of " + compress_hostlist({hosts.begin(), hosts.end()}) +
        " were interrupted and resumed; a bad device can crash its node.");
  }

  void note_retests() {
    Words& notes = fleet_digest_.fleet().notes;
    if (!retested_.empty())
      notes.push_back("Tested again: " + compress_hostlist(retested_) +
                      ". The earlier runs are in the folder .earlier.");
    for (const auto& [older, newer] : superseded_)
      notes.push_back(
          fmt::format("The run {} is left out, as {} is a newer one of that node.", older, newer));
  }

  std::string folder_;
  std::set<std::string> expected_;
  std::map<std::string, std::string> superseded_;
  std::vector<RunOrigin> origins_;
  Words retested_;
  std::set<std::string> folders_of_nodes_{"."};  ///< Their labels: each entry there is a node.
  std::map<std::string, std::string> absent_;    ///< By label: why, if that is known.
  Words labels_;                                 ///< Of each node in the fleet digest.
  std::vector<size_t> resumed_;
  FleetDigest fleet_digest_;
};

}  // namespace

FleetDigest gather(const std::string& folder, const Workloads& workloads, const Words& expected) {
  if (!is_folder(folder)) throw InputError(Position::of(folder), "there is no such folder");
  Gatherer gatherer(folder, expected);
  FleetDigest fleet_digest = gatherer.gather(workloads);
  // The runs do not all fit in memory, so they are read again without those that have a newer one.
  if (auto superseded = superseded_runs(gatherer.origins()); !superseded.empty())
    fleet_digest = Gatherer(folder, expected, std::move(superseded)).gather(workloads);
  if (fleet_digest.fleet().nodes.empty())
    throw InputError(Position::of(folder),
                     "this folder holds no run; it needs a run's folder for each node");
  return fleet_digest;
}

}  // namespace assay::host
