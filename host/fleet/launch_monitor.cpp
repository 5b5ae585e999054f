#include "host/fleet/launch_monitor.hpp"

#include <list>

#include <poll.h>
#include <sys/resource.h>

#include <assay/error.hpp>
#include <assay/text.hpp>

#include "host/fleet/child.hpp"
#include "host/fleet/node_status.hpp"
#include "host/run/interrupt.hpp"
#include "host/run/progress.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/log.hpp"

namespace assay::host {
namespace {

using namespace std::chrono_literals;

/// For a launcher to end by itself, and then again for it to cancel its job.
constexpr Duration grace = 10s;

struct Member {
  RosterEntry* entry;
  NodeStatus latest{};
  Clock::time_point heard = Clock::now();
  bool has_started = false;
  bool is_settled = false;
};

struct Party {
  std::optional<Child> child;
  std::vector<Member> members;
  Words said;  ///< The launcher's first line, which often has the cause, and its last.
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
  LaunchMonitor(const std::vector<Launch>& launches, Duration patience, const std::string& folder,
                Roster& roster)
      : patience_(patience), folder_(folder), roster_(roster) {
    for (const Launch& launch : launches) {
      Party& party = parties_.emplace_back();
      for (const size_t node : launch.nodes) party.members.push_back({&roster.nodes[node]});
      nodes_ += launch.nodes.size();
      log(LogLevel::verbose, shell_text(launch.command));
      try {
        if (first_interrupt() == 0) party.child.emplace(launch.command);
      } catch (const Failed& failure) {
        give_up(party, failure.what());
      }
    }
  }

  void watch() {
    Progress progress(nodes_);
    while (!parties_.empty()) {
      std::vector<pollfd> pipes;
      for (const Party& party : parties_)
        pipes.push_back({party.child ? party.child->descriptor() : -1, POLLIN, 0});
      poll(pipes.data(), pipes.size(), 100);
      parties_.remove_if([this](Party& party) { return !attend(party); });
      for (; shown_as_settled_ < settled_; ++shown_as_settled_) progress.finish_round();
      progress.begin(laggards());
      if (std::exchange(has_news_, false)) keep_roster();
    }
  }

 private:
  /// Returns whether its launcher still runs.
  bool attend(Party& party) {
    if (first_interrupt() != 0) give_up(party, "`fleet run` was interrupted");
    if (!party.child) return false;
    const Process& process = party.child->process();
    const auto ending = process.ending();
    for (const std::string& line : party.child->take_lines()) hear(party, line);
    if (ending) {
      give_up(party, "its launcher " + ending->text());
      return false;
    }

    const auto now = Clock::now();
    for (Member& member : party.members) {
      if (member.is_settled || now - member.heard < patience_) continue;
      const std::string& obstacle = member.latest.cause;
      lose(party, member,
           (!obstacle.empty()    ? "it was still " + obstacle + ", after "
            : member.has_started ? "it was silent for "
                                 : "it did not start within ") +
               spell_time(patience_));
    }
    const auto lingers = [&](const Member& each) {
      return each.latest.status && now - each.heard < grace;
    };
    if (!std::ranges::all_of(party.members, &Member::is_settled) ||
        std::ranges::all_of(party.members, lingers))
      return true;
    if (!party.asked_to_end) {
      process.ask_to_end();
      party.asked_to_end = now;
    }
    return now - *party.asked_to_end < grace;
  }

  void hear(Party& party, const std::string& line) {
    const auto signal = read_node_status(line);
    if (!signal) {
      log(LogLevel::verbose, line);
      if (trim(line).empty()) return;
      if (party.said.size() > 1) party.said.pop_back();
      party.said.emplace_back(trim(line).substr(0, 300));
      return;
    }
    const auto name_of = [](const Member& each) { return each.entry->name; };
    auto member = std::ranges::find(party.members, signal->node, name_of);
    if (member == party.members.end()) member = std::ranges::find(party.members, "", name_of);
    if (member == party.members.end() || member->is_settled) return;
    if (!std::exchange(member->has_started, true)) {
      member->entry->name = signal->node;
      member->entry->trouble.reset();
      party.said.clear();
      has_news_ = true;
      log(LogLevel::normal, signal->node + ": started");
    }
    take(*member, *signal);
  }

  void take(Member& member, const NodeStatus& signal) {
    const auto quarter = [](const NodeStatus& each) {
      return 4 * each.done / std::max<uint64_t>(each.total, 1);
    };
    if (quarter(signal) > quarter(member.latest) && signal.done < signal.total) {
      log(LogLevel::normal, signal.node + ": " + std::to_string(signal.done) + " of " +
                                counted(signal.total, "round"));
    }
    const bool is_held_up = !signal.status && !signal.cause.empty();
    if (is_held_up && signal.cause != member.latest.cause)
      log(LogLevel::terse, signal.node + ": " + signal.cause);
    member.latest = signal;
    if (!is_held_up) member.heard = Clock::now();
    if (!signal.status) return;
    if (signal.status != 0) member.entry->trouble = signal.cause;
    log(signal.status == 0 ? LogLevel::normal : LogLevel::terse,
        signal.node +
            (signal.status == 0
                 ? ": finished"
                 : ": ended with status " + std::to_string(*signal.status) + ": " + signal.cause));
    settle(member);
  }

  void give_up(Party& party, const std::string& cause) {
    for (Member& member : party.members) {
      if (!member.is_settled) lose(party, member, cause);
    }
  }

  void lose(const Party& party, Member& member, const std::string& cause) {
    const std::string trouble =
        cause + (party.said.empty() ? "" : " (" + join(party.said, "; ") + ")");
    member.entry->trouble = trouble;
    log(LogLevel::terse,
        (member.entry->name.empty() ? "a node" : member.entry->name) + ": missing: " + trouble);
    settle(member);
  }

  void settle(Member& member) {
    member.is_settled = true;
    ++settled_;
    has_news_ = true;
  }

  /// As many as a line may hold, the least advanced first.
  std::string laggards() const {
    constexpr size_t most_shown = 16;
    std::vector<const Member*> busy;
    for (const Party& party : parties_) {
      for (const Member& member : party.members) {
        if (!member.is_settled && !member.entry->name.empty()) busy.push_back(&member);
      }
    }
    std::ranges::stable_sort(busy, {}, [](const Member* each) {
      return std::pair(each->has_started, each->latest.done);
    });
    busy.resize(std::min(busy.size(), most_shown));
    Words states;
    for (const Member* each : busy) {
      states.push_back(each->entry->name + " " +
                       (each->has_started ? std::to_string(each->latest.done) + "/" +
                                                std::to_string(each->latest.total)
                                          : "queued"));
    }
    return join(states);
  }

  /// The runs matter more, so they go on without it.
  void keep_roster() const {
    try {
      write_roster(folder_, roster_);
    } catch (const Failed& failure) {
      log(LogLevel::terse, std::string("warning: ") + failure.what());
    }
  }

  Duration patience_;
  const std::string& folder_;
  Roster& roster_;
  std::list<Party> parties_;
  uint64_t nodes_ = 0;
  uint64_t settled_ = 0;
  uint64_t shown_as_settled_ = 0;
  bool has_news_ = false;
};

}  // namespace

bool monitor_launches(const std::vector<Launch>& launches, Duration patience,
                      const std::string& folder, Roster& roster) {
  allow_a_pipe_for_each_node();
  LaunchMonitor(launches, patience, folder, roster).watch();
  return std::ranges::none_of(roster.nodes,
                              [](const RosterEntry& node) { return node.trouble.has_value(); });
}

}  // namespace assay::host
