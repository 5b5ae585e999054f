#pragma once

#include <assay/value.hpp>

#include "common/words.hpp"
#include "host/measure/method.hpp"

namespace assay::host {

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

  static void fields(auto& self, auto&& field) {
    field("params", self.params);
    field("knobs", self.knobs);
    field("method", self.method);
    field("seed", self.seed);
    field("verify", self.verify);
    field("track_memory", self.track_memory);
    field("max_workspace_bytes", self.max_workspace_bytes);
    field("counters", self.counters);
    field("is_searched", self.is_searched);
    field("is_defined", self.is_defined);
    field("skip_unavailable", self.skip_unavailable);
    field("round", self.round);
    field("check_seed", self.check_seed);
  }
};

}  // namespace assay::host
