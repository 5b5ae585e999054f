#include "host/analysis/matching.hpp"

#include <unordered_map>

namespace assay::host {
namespace {

/// The place of the case that has the key; nothing if several have it.
using Index = std::unordered_map<std::string_view, std::optional<size_t>>;

Index index_by(const std::vector<MatchKeys>& cases, std::string MatchKeys::*key) {
  Index index;
  for (size_t place = 0; place < cases.size(); ++place) {
    if (const auto [entry, is_new] = index.emplace(cases[place].*key, place); !is_new)
      entry->second.reset();
  }
  return index;
}

std::optional<size_t> find(const Index& index, const std::string& key) {
  const auto found = index.find(key);
  return found != index.end() ? found->second : std::nullopt;
}

}  // namespace

std::vector<Match> match(const std::vector<MatchKeys>& before,
                         const std::vector<MatchKeys>& after) {
  const Index exact = index_by(before, &MatchKeys::exact);
  const Index loose = index_by(before, &MatchKeys::loose);
  const Index loose_after = index_by(after, &MatchKeys::loose);
  std::vector<Match> matches;
  std::vector<bool> is_taken(before.size());
  for (size_t place = 0; place < after.size(); ++place) {
    auto partner = find(exact, after[place].exact);
    if (!partner && find(loose_after, after[place].loose))
      partner = find(loose, after[place].loose);
    if (partner) is_taken[*partner] = true;
    matches.push_back({partner, place});
  }
  for (size_t place = 0; place < before.size(); ++place) {
    if (!is_taken[place]) matches.push_back({place, std::nullopt});
  }
  return matches;
}

}  // namespace assay::host
