// What `assay tune` was asked for.
#pragma once

#include <optional>
#include <string>

#include "host/results/case.hpp"
#include "host/tune/search.hpp"

namespace assay::host {

/// For one problem on one device. With neither, every candidate is tried.
struct Budget {
  std::optional<std::string> written{};
  std::optional<uint64_t> candidates{};
  std::optional<Duration> time{};
};

/// "200", or "30s". Throws Invalid.
Budget parse_budget(std::string_view text);

enum class Across { problems };
constexpr std::array<std::string_view, 1> names_of(Across /*type*/) { return {"problems"}; }

struct TuneOptions {
  Budget budget{};
  SearchOrder order = SearchOrder::exhaustive;
  Objective objective = Objective::time;
  std::optional<Across> across{};
  Words tuned{};  ///< The tuning records whose knobs seed the searches.
};

}  // namespace assay::host
