#include "process_tree.hpp"

#include <unistd.h>

namespace assay::sensors {

Seconds from_ticks(double ticks) {
  return Seconds(ticks / static_cast<double>(sysconf(_SC_CLK_TCK)));
}

std::optional<ProcessTree::Stat> ProcessTree::parse(SystemFile& file) {
  // Fields are numbered as in proc(5). The second is a name in brackets, which may hold anything.
  constexpr int parent_field = 4;
  constexpr int first_time_field = 14;
  constexpr int last_time_field = 17;
  std::string_view text = file.bytes();
  text.remove_prefix(text.rfind(')') + 1);
  Stat stat{};
  for (int field = 3; field <= last_time_field; ++field) {
    const Reading number = integer_of(take_word(text));
    if (field != parent_field && field < first_time_field) continue;
    if (!number) return std::nullopt;
    if (field == parent_field) {
      stat.parent = static_cast<int64_t>(*number);
    } else {
      stat.used += from_ticks(*number);
    }
  }
  return stat;
}

std::optional<ProcessTree::Member> ProcessTree::look_up(int64_t id) {
  SystemFile file("/proc/" + std::to_string(id) + "/stat");
  const auto stat = parse(file);
  if (!stat) return std::nullopt;
  return Member{std::move(file), *stat};
}

std::optional<Seconds> ProcessTree::time_used(const ProcessIds& ours) {
  Seconds used{};
  bool is_complete = true;
  ProcessIds ended;
  for (auto& [id, member] : members_) {
    used -= member.last.used;
    if (const auto stat = parse(member.file)) {
      member.last = *stat;
      used += stat->used;
    } else {
      // All its time has passed to the parent that waited for it.
      is_complete &= members_.contains(member.last.parent);
      ended.push_back(id);
    }
  }
  for (const int64_t id : ended) members_.erase(id);
  for (const int64_t id : ours) {
    if (members_.contains(id)) continue;
    if (auto member = look_up(id)) {
      used += member->last.used;
      members_.emplace(id, std::move(*member));
    }
  }
  if (!is_complete || used < -from_ticks(4)) return std::nullopt;
  return used;
}

Seconds ProcessTree::adopt_children() {
  std::set<int64_t> unrelated;
  std::map<int64_t, int64_t> parents;  // Of the processes that have not been seen before.
  for (const std::string& name : names_in("/proc")) {
    const auto id = static_cast<int64_t>(integer_of(name).value_or(0));
    if (id == 0 || members_.contains(id)) continue;
    unrelated.insert(id);
    if (unrelated_.contains(id)) continue;
    if (const auto process = look_up(id)) parents[id] = process->last.parent;
  }
  Seconds used{};
  // Ids wrap around, so a child may come before its parent.
  for (size_t known = 0; std::exchange(known, members_.size()) != members_.size();) {
    for (const auto& [id, parent] : parents) {
      if (members_.contains(id) || !members_.contains(parent)) continue;
      if (auto child = look_up(id)) {
        used += child->last.used;
        members_.emplace(id, std::move(*child));
        unrelated.erase(id);
      }
    }
  }
  unrelated_ = std::move(unrelated);
  return used;
}

}  // namespace assay::sensors
