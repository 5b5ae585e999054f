// The knobs: their values, which of those fit together, and the macros that they become.
#pragma once

#include <string>

#include "problem.hpp"

namespace assay::cutlass_plugin {

struct Configuration {
  std::string schedule;  ///< "multistage" is of mma.sync; "cooperative" and "pingpong" of wgmma.
  bool tma_epilogue;
  uint64_t tile_m, tile_n, tile_k, stages, cluster_m, cluster_n;

  static Configuration of(const Value& knobs);

  /// The widest tile that leaves no multiprocessor idle, with as many stages as fit and help. The
  /// TMA epilogue can take longer to compile than a step may last, and pingpong hides the direct
  /// one.
  static Configuration usual(const Problem& problem, const Value& facts);

  bool uses_wgmma() const { return schedule != "multistage"; }

  /// No less than the stages and the epilogue's buffers take, so that what cannot run is not
  /// compiled. Without wgmma the epilogue reuses the stages' memory.
  uint64_t shared_bytes(const Problem& problem) const;

  /// Throws Unsupported unless the values fit together.
  void check(const Problem& problem, const Value& facts) const;

  Value::Map macros(const Problem& problem) const;
};

/// Each knob's values, the default first.
Value knobs_for(const Problem& problem, const Value& facts);

}  // namespace assay::cutlass_plugin
