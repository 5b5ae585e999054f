// All that `assay explain` has learnt of one case.
#pragma once

#include "host/registry/offers.hpp"
#include "host/results/code_report.hpp"
#include "host/results/result.hpp"

namespace assay::host {

struct HotSpot {
  uint64_t samples = 0;
  std::string library;
  std::string function;  ///< Empty if the library has no symbol there.
  std::string file{};    ///< Empty if it has no line numbers.
  uint64_t line = 0;
  std::string source{};  ///< That line's text.
};

struct CaseEvidence {
  std::string id;
  Value facts;
  FieldSpecs counters;  ///< The backend's usual ones.
  /// Nothing if the case was only compiled, for the target that its device is named after.
  std::optional<Result> result;
  std::optional<double> empty_launch_ns;  ///< With the case's timer and threads.
  std::optional<double> streaming_gbps;   ///< Over as many bytes as its tensors, in a warm cache.
  CodeReport code;
  std::vector<HotSpot> hot_spots;  ///< The hottest first.
};

}  // namespace assay::host
