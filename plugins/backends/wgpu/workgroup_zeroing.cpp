#include "workgroup_zeroing.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

namespace assay::wgpu {
namespace {

/// A local name that hides a global one counts as a use of it, which costs only time.
void add_reachable(const Declarations& source, const Declaration& function,
                   std::set<std::string_view>& words) {
  std::string_view previous;
  for (const std::string_view token : function.tokens) {
    if (std::exchange(previous, token) == "." || !words.insert(token).second) continue;
    if (const Declaration* called = source.find("fn", token)) add_reachable(source, *called, words);
  }
}

/// Adds a loop for each scalar, vector, matrix or atomic within `place`, which lies in arrays of
/// these `counts`. assay_at numbers the elements.
void add_loops(const Declarations& source, const std::string& place,
               const std::string& written_type, const Words& counts, std::string& loops) {
  const std::string type = source.without_aliases(written_type);
  if (type.starts_with("array<")) {
    // The count may have a comparison or a shift in it, so it is all that follows the element.
    const std::string element = items_of(type.substr(6), /*has_types=*/true).at(0);
    std::string count = type.substr(7 + element.size());
    count.erase(count.size() - (count.ends_with(",>") ? 2 : 1));
    Words deeper = counts;
    deeper.push_back("u32(" + count + ")");
    return add_loops(source, fmt::format("{}[assay_index{}]", place, counts.size()), element,
                     deeper, loops);
  }
  if (const Words members = source.members_of(type); !members.empty()) {
    for (const std::string& member : members)
      add_loops(source, place + "." + TypedName(member).name, TypedName(member).type, counts,
                loops);
    return;
  }
  std::string total = "1u";
  std::string indices;
  for (size_t axis = counts.size(); axis-- > 0;) {
    indices += fmt::format("let assay_index{} = assay_at / ({}) % {}; ", axis, total, counts[axis]);
    total += " * " + counts[axis];
  }
  loops += fmt::format(
      "  for (var assay_at = assay_lane; assay_at < ({}); assay_at += assay_lanes) {{ {}{} }}\n",
      total, indices,
      type.starts_with("atomic<") ? fmt::format("atomicStore(&{}, 0);", place)
                                  : fmt::format("{} = {}();", place, type));
}

/// The expression for the entry's local_invocation_index; empty if it does not take that.
std::string lane_of(const Declarations& source, const Declaration& entry) {
  const auto is_lane = [](const std::string& declared) {
    return declared.find("@builtin(local_invocation_index") != std::string::npos;
  };
  for (const std::string& parameter : items_of(entry.after_name.substr(1), /*has_types=*/true)) {
    const TypedName typed(parameter);
    if (is_lane(parameter)) return typed.name;
    for (const std::string& member : source.members_of(typed.type)) {
      if (is_lane(member)) return typed.name + "." + TypedName(member).name;
    }
  }
  return "";
}

}  // namespace

std::string with_zeroed_workgroup_memory(const Declarations& source, std::string_view entry) {
  const std::string_view text = source.text;
  const Declaration* function = source.find("fn", entry);
  std::string changed(text);
  if (function == nullptr) return changed;
  std::set<std::string_view> reachable;
  add_reachable(source, *function, reachable);
  std::string loops;
  for (const Declaration& each : source.all) {
    if (each.head.find("var<workgroup") != std::string::npos && reachable.contains(each.name))
      add_loops(source, each.name, each.after_name.substr(1), {}, loops);
  }
  if (loops.empty()) return changed;

  const Tokens& tokens = function->tokens;
  const auto after = [&](Tokens::const_iterator token) {
    return static_cast<size_t>(token->data() - text.data()) + token->size();
  };
  const std::string lane = lane_of(source, *function);
  changed.insert(after(std::ranges::find(tokens, "{")),
                 fmt::format(" assay_zero({}); ", lane.empty() ? "assay_lane" : lane));
  if (lane.empty()) {
    changed.insert(after(std::ranges::find(tokens, "fn") + 2),
                   "@builtin(local_invocation_index) assay_lane: u32, ");
  }
  const std::string lanes = join(arguments_of("@workgroup_size(", function->head), ") * u32(");
  return fmt::format(
      "{}\nfn assay_zero(assay_lane: u32) {{\n  let assay_lanes = u32({});\n{}"
      "  workgroupBarrier();\n}}\n",
      changed, lanes, loops);
}

}  // namespace assay::wgpu
