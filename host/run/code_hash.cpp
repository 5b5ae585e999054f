#include "host/run/code_hash.hpp"

#include <algorithm>

#include "common/hash.hpp"
#include "host/system/files.hpp"

namespace assay::host {
namespace {

/// Each value under its keys, without its position in the suite.
void add_values(const Value& node, const std::string& keys, Words& lines) {
  if (node.has("text")) lines.push_back(keys + "=" + node["text"].text());
  size_t index = 0;
  for (const Value& item : node["items"].list())
    add_values(item, join({keys, std::to_string(index++)}, "."), lines);
  for (const auto& [key, member] : node["members"].map())
    add_values(member, join({keys, key}, "."), lines);
}

std::string hash_of_code(const SolutionOffer& solution) {
  if (!solution.table.definition) return hash_of_file(solution.table.file);
  Words lines;
  add_values(solution.table.definition->tree, "", lines);
  for (const std::string& file : solution.table.definition->files)
    lines.push_back(hash_of_file(file));
  std::ranges::sort(lines);
  return hash_text(join(lines, "\n"));
}

}  // namespace

CodeHashes code_hashes_of(const Plan& plan) {
  std::map<const SolutionOffer*, std::string> known;
  CodeHashes hashes;
  for (const CaseGroup& group : plan) {
    for (const PlannedCase& each : group) {
      if (each.verdict) continue;
      const auto [place, is_new] = known.try_emplace(each.solution);
      if (is_new) place->second = hash_of_code(*each.solution);
      hashes.emplace(each.about.id_with(""), place->second);
    }
  }
  return hashes;
}

}  // namespace assay::host
