#include "host/fleet/launch_monitor.hpp"

#include <list>

#include <poll.h>
#include <sys/resource.h>

#include <assay/error.hpp>
#include <assay/text.hpp>

#include "host/fleet/node_status.hpp"
#include "host/fleet/piped_process.hpp"
#include "host/run/interrupt.hpp"
#include "host/run/progress.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/log.hpp"

namespace assay::host {
namespace {

using namespace std::chrono_literals;

/// For a launcher to end by itself, and then again for it to cancel its job.
constexpr Duration grace = 10s;

struct WatchedNode {
  RosterEntry* entry;
  NodeStatus latest{};
  Clock::time_point last_heard = Clock::now();
  bool has_started = false;
  bool has_ended = false;
};

struct RunningLaunch {
  std::optional<PipedProcess> child;
  std::vector<WatchedNode> nodes;
  Words output;  ///< The launcher's first line, which often has the cause, and its last.
  std::optional<Clock::time_point> asked_to_end;
};

void allow_a_pipe_for_each_node() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

class LaunchMonitor {
 public:
  LaunchMonitor(const std::vector<Launch>& launches, Duration wait, const std::string& folder,
                Roster& roster)
      : wait_(wait), folder_(folder), roster_(roster) {
    for (const Launch& launch : launches) {
      RunningLaunch& launcher = launchers_.emplace_back();
      for (const size_t node : launch.nodes) launcher.nodes.push_back({&roster.nodes[node]});
      nodes_ += launch.nodes.size();
      log(LogLevel::verbose, shell_text(launch.command));
      try {
        if (first_interrupt() == 0) launcher.child.emplace(launch.command);
      } catch (const Failed& failure) {
        mark_all_missing(launcher, failure.what());
      }
    }
  }

  void watch() {
    Progress progress(nodes_);
    while (!launchers_.empty()) {
      std::vector<pollfd> pipes;
      for (const RunningLaunch& launcher : launchers_)
        pipes.push_back({launcher.child ? launcher.child->descriptor() : -1, POLLIN, 0});
      poll(pipes.data(), pipes.size(), 100);
      launchers_.remove_if([this](RunningLaunch& launcher) { return !update(launcher); });
      for (; shown_as_ended_ < ended_; ++shown_as_ended_) progress.finish_round();
      progress.begin(progress_of_nodes());
      if (std::exchange(is_roster_changed_, false)) save_roster();
    }
  }

 private:
  /// Returns whether its launcher still runs.
  bool update(RunningLaunch& launcher) {
    if (first_interrupt() != 0) mark_all_missing(launcher, "`fleet run` was interrupted");
    if (!launcher.child) return false;
    const Process& process = launcher.child->process();
    const auto ending = process.ending();
    for (const std::string& line : launcher.child->take_lines()) read_line(launcher, line);
    if (ending) {
      mark_all_missing(launcher, "its launcher " + ending->text());
      return false;
    }

    const auto now = Clock::now();
    for (WatchedNode& watched : launcher.nodes) {
      if (watched.has_ended || now - watched.last_heard < wait_) continue;
      const std::string& obstacle = watched.latest.cause;
      mark_missing(launcher, watched,
                   (!obstacle.empty()     ? "it was still " + obstacle + ", after "
                    : watched.has_started ? "it was silent for "
                                          : "it did not start within ") +
                       exact_time_text(wait_));
    }
    const auto has_just_exited = [&](const WatchedNode& each) {
      return each.latest.exit_status && now - each.last_heard < grace;
    };
    if (!std::ranges::all_of(launcher.nodes, &WatchedNode::has_ended) ||
        std::ranges::all_of(launcher.nodes, has_just_exited))
      return true;
    if (!launcher.asked_to_end) {
      process.ask_to_end();
      launcher.asked_to_end = now;
    }
    return now - *launcher.asked_to_end < grace;
  }

  void read_line(RunningLaunch& launcher, const std::string& line) {
    const auto status = read_node_status(line);
    if (!status) {
      log(LogLevel::verbose, line);
      if (trim(line).empty()) return;
      if (launcher.output.size() > 1) launcher.output.pop_back();
      launcher.output.emplace_back(trim(line).substr(0, 300));
      return;
    }
    const auto name_of = [](const WatchedNode& each) { return each.entry->name; };
    auto watched = std::ranges::find(launcher.nodes, status->node, name_of);
    if (watched == launcher.nodes.end()) watched = std::ranges::find(launcher.nodes, "", name_of);
    if (watched == launcher.nodes.end() || watched->has_ended) return;
    if (!std::exchange(watched->has_started, true)) {
      watched->entry->name = status->node;
      watched->entry->trouble.reset();
      launcher.output.clear();
      is_roster_changed_ = true;
      log(LogLevel::normal, status->node + ": started");
    }
    take(*watched, *status);
  }

  void take(WatchedNode& watched, const NodeStatus& status) {
    const auto quarter = [](const NodeStatus& each) {
      return 4 * each.done / std::max<uint64_t>(each.total, 1);
    };
    if (quarter(status) > quarter(watched.latest) && status.done < status.total) {
      log(LogLevel::normal, status.node + ": " + std::to_string(status.done) + " of " +
                                counted(status.total, "round"));
    }
    const bool is_held_up = !status.exit_status && !status.cause.empty();
    if (is_held_up && status.cause != watched.latest.cause)
      log(LogLevel::terse, status.node + ": " + status.cause);
    watched.latest = status;
    if (!is_held_up) watched.last_heard = Clock::now();
    if (!status.exit_status) return;
    if (status.exit_status != 0) watched.entry->trouble = status.cause;
    log(status.exit_status == 0 ? LogLevel::normal : LogLevel::terse,
        status.node + (status.exit_status == 0
                           ? ": finished"
                           : ": ended with status " + std::to_string(*status.exit_status) + ": " +
                                 status.cause));
    mark_ended(watched);
  }

  void mark_all_missing(RunningLaunch& launcher, const std::string& cause) {
    for (WatchedNode& watched : launcher.nodes) {
      if (!watched.has_ended) mark_missing(launcher, watched, cause);
    }
  }

  void mark_missing(const RunningLaunch& launcher, WatchedNode& watched, const std::string& cause) {
    const std::string trouble =
        cause + (launcher.output.empty() ? "" : " (" + join(launcher.output, "; ") + ")");
    watched.entry->trouble = trouble;
    log(LogLevel::terse,
        (watched.entry->name.empty() ? "a node" : watched.entry->name) + ": missing: " + trouble);
    mark_ended(watched);
  }

  void mark_ended(WatchedNode& watched) {
    watched.has_ended = true;
    ++ended_;
    is_roster_changed_ = true;
  }

  /// As many as a line may hold, the least advanced first.
  std::string progress_of_nodes() const {
    constexpr size_t most_shown = 16;
    std::vector<const WatchedNode*> busy;
    for (const RunningLaunch& launcher : launchers_) {
      for (const WatchedNode& watched : launcher.nodes) {
        if (!watched.has_ended && !watched.entry->name.empty()) busy.push_back(&watched);
      }
    }
    std::ranges::stable_sort(busy, {}, [](const WatchedNode* each) {
      return std::pair(each->has_started, each->latest.done);
    });
    busy.resize(std::min(busy.size(), most_shown));
    Words states;
    for (const WatchedNode* each : busy) {
      states.push_back(each->entry->name + " " +
                       (each->has_started ? std::to_string(each->latest.done) + "/" +
                                                std::to_string(each->latest.total)
                                          : "queued"));
    }
    return join(states);
  }

  /// The runs matter more, so they go on without it.
  void save_roster() const {
    try {
      write_roster(folder_, roster_);
    } catch (const Failed& failure) {
      log(LogLevel::terse, std::string("warning: ") + failure.what());
    }
  }

  Duration wait_;
  const std::string& folder_;
  Roster& roster_;
  std::list<RunningLaunch> launchers_;
  uint64_t nodes_ = 0;
  uint64_t ended_ = 0;
  uint64_t shown_as_ended_ = 0;
  bool is_roster_changed_ = false;
};

}  // namespace

bool monitor_launches(const std::vector<Launch>& launches, Duration wait, const std::string& folder,
                      Roster& roster) {
  allow_a_pipe_for_each_node();
  LaunchMonitor(launches, wait, folder, roster).watch();
  return std::ranges::none_of(roster.nodes,
                              [](const RosterEntry& node) { return node.trouble.has_value(); });
}

}  // namespace assay::host
