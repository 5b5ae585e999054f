#pragma once

#include <assay/value.hpp>

#include "common/words.hpp"
#include "host/measure/method.hpp"
#include "host/system/record.hpp"

namespace assay::host {

/// A worker's place among the ranks of a collective.
struct RankPlace {
  uint64_t rank = 0;
  uint64_t ranks = 1;
  uint64_t local_rank = 0;  ///< These two count only the ranks of its node.
  uint64_t local_ranks = 1;
  ASSAY_FIELDS(rank, ranks, local_rank, local_ranks)
};

/// What a worker is told of a case, besides its plugins and its device.
struct Assignment {
  Value params;
  Value knobs;  ///< Those that the suite sets.
  Method method;
  uint64_t seed = 0;
  bool verify = true;
  bool track_memory = false;
  std::optional<uint64_t> max_workspace_bytes;
  std::optional<Words> counters;
  bool is_searched = false;  ///< Its knobs are.
  bool is_defined = false;   ///< A suite defines the solution, and so what its knobs may be.
  bool skip_unavailable = true;
  uint64_t round = 0;  ///< Its number. Round 0 is checked thoroughly, and later ones lean on that.
  std::optional<uint64_t> check_seed{};  ///< Of the checks after timing, if it is not `seed`.
  std::optional<double> rms_tolerance{};
  std::optional<RankPlace> rank{};

  ASSAY_FIELDS(params, knobs, method, seed, verify, track_memory, max_workspace_bytes, counters,
               is_searched, is_defined, skip_unavailable, round, check_seed, rms_tolerance, rank)
};

}  // namespace assay::host
