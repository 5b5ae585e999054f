// A case's bottleneck, as far as the evidence shows. Pure.
#pragma once

#include "host/explain/evidence.hpp"

namespace assay::host {

enum class LimitKind { launch_cost, arithmetic, main_memory, cache, idle_units };

/// The case beside one thing that could bind it.
struct LimitReading {
  LimitKind limit{};
  std::string name;  ///< Such as "level 2 cache".
  double share = 0;  ///< Of a ceiling, of the time, or of the units that are idle.
  std::string basis;
};

struct Bottleneck {
  std::vector<LimitReading> readings;
  std::optional<LimitKind> limit;  ///< Nothing if none of the readings explains the time.
  std::string conclusion;
};

/// The evidence must have a result with a time.
Bottleneck find_bottleneck(const CaseEvidence& evidence);

/// The host's threads that the solution works on, if it has said.
std::optional<uint64_t> threads_used(const Result& result);

/// Whether a cache may have served its tensors, so that the memory's ceiling does not hold.
bool runs_from_cache(const Result& result);

/// Such as "87%" or "0.42%".
std::string share_text(double share);

}  // namespace assay::host
