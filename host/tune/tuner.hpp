// Searching each problem's solutions and knobs: screening, and then finals.
#pragma once

#include "host/plan/plan.hpp"
#include "host/results/journal.hpp"
#include "host/run/supervisor.hpp"
#include "host/tune/search.hpp"

namespace assay::host {

/// For one problem on one device. With neither, every candidate is tried.
struct Budget {
  std::optional<uint64_t> candidates{};
  std::optional<Duration> time{};
  std::optional<std::string> written{};  ///< As the user gave it.
};

/// "200", or "30s". Throws Invalid.
Budget parse_budget(std::string_view text);

struct TuneOptions {
  Budget budget;
  SearchOrder order = SearchOrder::exhaustive;
};

/// The plan has one case for each solution. `earlier` is what the journal holds already: none of it
/// is screened again. Throws Interrupted.
void tune_plan(const Plan& plan, const TuneOptions& options, const RecordedRun& earlier,
               Supervisor& supervisor, const std::function<void(const SearchRecord&)>& searched);

}  // namespace assay::host
