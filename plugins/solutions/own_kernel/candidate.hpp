// A solution on one problem and one device, with one value for each knob.
#pragma once

#include <assay/job.hpp>

#include "solution_definition.hpp"

namespace assay::own {

struct BufferRange {
  assay_buffer* buffer = nullptr;  ///< Null for an optional tensor that is absent.
  uint64_t offset_bytes = 0;
  uint64_t bytes = 0;
};

/// Its functions throw Invalid where the definition does not suit the problem or the knobs.
struct Candidate {
  Candidate(const SolutionDefinition& of, const Job& on, const Value& knob_values);

  /// It starts as zeros, so that nothing is left in it of an earlier case.
  void allocate_workspace();
  /// `key` names the expression in a message.
  uint64_t size(const char* key, const std::string& expression, int64_t least = 1) const;
  /// Of a tensor or the workspace.
  BufferRange range_of(const Arg& arg) const;
  /// With each knob's value in the place of its name.
  std::string entry_of(const Step& step) const;
  /// The knobs that no entry of that file names: a template's parameter must not be a macro.
  Value macros_of(const Step& step) const;

  const SolutionDefinition& solution;
  const Job& job;
  Value knobs;
  Value names;  ///< What expressions may use: parameters, knobs and the device's facts.
  BufferRange workspace;
};

}  // namespace assay::own
