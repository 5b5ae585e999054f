#include "host/fleet/gathering.hpp"

#include <deque>
#include <future>
#include <set>
#include <thread>

#include "host/fleet/hostlist.hpp"
#include "host/fleet/roster.hpp"
#include "host/report/saved_run.hpp"
#include "host/run/folder.hpp"
#include "host/suite/diagnostics.hpp"
#include "host/system/files.hpp"

namespace assay::host {
namespace {

constexpr int deepest_search = 8;  // A tool that fetches files may keep their whole paths.
constexpr unsigned most_readers = 8;

bool is_hidden(const std::string& path) { return name_in(path).starts_with('.'); }

/// Reports and rosters may lie beside the runs. A crash leaves an empty file.
bool looks_like_a_run(const std::string& file) {
  if (!is_file(file)) return false;
  if (!file.ends_with(".json")) return file.ends_with(".jsonl");
  try {
    const std::string start = read_file(file, 1);
    return start.empty() || start.find("\"machine\"") != std::string::npos ||
           start.find("\"time_ns\"") != std::string::npos;
  } catch (const Failed&) {
    return true;  // Reading it will say why not.
  }
}

void add_runs_in(const std::string& folder, int depth, Words& runs) {
  for (const std::string& path : files_in(folder, "")) {
    if (is_hidden(path)) continue;
    if (!is_folder(path)) {
      if (depth == 0 && path != roster_file(folder) && looks_like_a_run(path)) runs.push_back(path);
    } else if (RunFolder{path}.holds_a_run()) {
      runs.push_back(path);
    } else if (depth < deepest_search) {
      add_runs_in(path, depth + 1, runs);
    }
  }
}

/// Or why it cannot be read.
using Read = std::variant<RunDigest, std::string>;

Read read(const std::string& path) {
  try {
    return digest(load_run(path));
  } catch (const std::exception& fault) {
    return fault.what();
  }
}

/// In order, while other threads read ahead.
void read_each(const Words& paths,
               const std::function<void(const std::string&, const Read&)>& take) {
  const size_t readers = std::clamp(std::thread::hardware_concurrency(), 1U, most_readers);
  std::deque<std::future<Read>> ahead;
  for (size_t taken = 0; taken < paths.size(); ++taken) {
    while (ahead.size() <= readers && taken + ahead.size() < paths.size())
      ahead.push_back(std::async(std::launch::async, read, paths[taken + ahead.size()]));
    take(paths[taken], ahead.front().get());
    ahead.pop_front();
  }
}

class Gatherer {
 public:
  Gatherer(const std::string& folder, const Words& expected) : folder_(absolute_path(folder)) {
    const Roster roster = read_roster(folder).value_or(Roster{});
    census_.fleet().suite = roster.run["resolved_suite"]["name"].otherwise("").text();
    for (const RosterEntry& node : roster.nodes) {
      const std::string unnamed = "unnamed node " + std::to_string(awaited_.size() + 1);
      awaited_.emplace(node.name.empty() ? unnamed : node.name, node.trouble.value_or(""));
    }
    for (const std::string& name : expected) awaited_.emplace(name, "");
  }

  Census gather() {
    read_each(find_runs(folder_),
              [&](const std::string& path, const Read& found) { take(path, found); });
    tell_twins_apart();
    if (!resumed_.empty()) {
      census_.fleet().notes.push_back(
          "The runs of " + compress_hostlist(resumed_) +
          " were broken off and resumed; a bad device can crash its node.");
    }
    for (const std::string& path : files_in(folder_, "")) {
      if (is_folder(path) && !is_hidden(path)) awaited_.emplace(name_in(path), "");
    }
    for (const auto& [name, trouble] : awaited_) {
      if (!seen_.contains(name))
        census_.add_missing(name, trouble.empty() ? "it left no run" : trouble);
    }
    return std::move(census_);
  }

 private:
  void take(const std::string& path, const Read& found) {
    const std::string place = way_from(folder_, path);
    const std::string& label = labels_.emplace_back(is_folder(path) ? place : stem_of(place));
    const auto awaited = awaited_.extract(label);
    seen_.insert({label, place.substr(0, place.find('/'))});
    if (const auto* fault = std::get_if<std::string>(&found)) {
      census_.add_missing(label, *fault);
      return;
    }
    const auto& run = std::get<RunDigest>(found);
    FleetNode& node = census_.add(run.run["machine"]["name"].text(), run);
    seen_.insert(node.name);
    if (run.run.has("resumed")) resumed_.push_back(node.name);
    if (run.run["complete"] == true) return;
    const std::string cause = awaited && !awaited.mapped().empty() ? ": " + awaited.mapped() : "";
    node.findings.push_back(
        {Health::missing, "its run ends after " + counted(run.outcomes.size(), "case") + cause});
  }

  /// Runs that give the same name are called after their folders.
  void tell_twins_apart() {
    std::vector<FleetNode>& nodes = census_.fleet().nodes;
    std::map<std::string, size_t> counts;
    for (const FleetNode& node : nodes) ++counts[node.name];
    for (size_t index = 0; index < nodes.size(); ++index) {
      if (counts[nodes[index].name] > 1)
        nodes[index].host = std::exchange(nodes[index].name, labels_[index]);
    }
    for (const auto& [name, count] : counts) {
      if (count < 2) continue;
      census_.fleet().notes.push_back(std::to_string(count) + " runs are from " + name +
                                      ", so they go by their folders' names.");
    }
  }

  std::string folder_;
  std::map<std::string, std::string> awaited_;  ///< By name: why it is absent, if that is known.
  Words labels_;                                ///< Of each run that has been taken.
  std::set<std::string> seen_;                  ///< Every name that one of those goes by.
  Words resumed_;
  Census census_;
};

}  // namespace

Words find_runs(const std::string& folder) {
  Words runs;
  if (RunFolder{folder}.holds_a_run()) runs.push_back(folder);
  add_runs_in(folder, static_cast<int>(runs.size()), runs);  // Or its files would be runs too.
  std::ranges::sort(runs, precedes_naturally);
  return runs;
}

Census gather(const std::string& folder, const Words& expected) {
  if (!is_folder(folder)) throw InputError(Position::of(folder), "there is no such folder");
  Census census = Gatherer(folder, expected).gather();
  if (census.fleet().nodes.empty())
    throw InputError(Position::of(folder),
                     "this folder holds no run; it needs a run's folder for each node");
  return census;
}

}  // namespace assay::host
