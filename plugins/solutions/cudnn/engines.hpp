// Choosing among cuDNN's engines for a graph.
#pragma once

#include <assay/dtype.hpp>

#include "descriptor.hpp"

namespace assay::cudnn {

/// Whether an engine with this note computes the problem's own sums in the problem's own type.
inline bool keeps_precision(cudnnBackendNumericalNote_t note, assay_dtype dtype) {
  switch (note) {
    case CUDNN_NUMERICAL_NOTE_TENSOR_CORE: return dtype != ASSAY_F32;  // That would be TF32.
    case CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS:
    case CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION:
    case CUDNN_NUMERICAL_NOTE_FFT:
    case CUDNN_NUMERICAL_NOTE_WINOGRAD:
    case CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_4x4:
    case CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_6x6:
    case CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_13x13: return false;
    default: return true;
  }
}

struct Candidate {
  Descriptor configuration;
  int64_t engine;
};

/// What a heuristic that is ready to finish suggests, best first, less what loses precision.
inline std::vector<Candidate> candidates_from(Descriptor heuristic, assay_dtype dtype) {
  constexpr int64_t most = 256;  // For f32, dozens that use TF32 may come before any other.
  std::vector<Candidate> candidates;
  for (const Descriptor& configuration : heuristic.finish().parts(
           CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, most)) {
    const Descriptor engine =
        configuration.parts(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1).at(0);
    const auto notes = engine.read<cudnnBackendNumericalNote_t>(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE,
                                                                CUDNN_NUMERICAL_NOTE_TYPE_COUNT);
    if (std::ranges::all_of(notes, [&](auto note) { return keeps_precision(note, dtype); })) {
      candidates.push_back({configuration, engine.number(CUDNN_ATTR_ENGINE_GLOBAL_INDEX)});
    }
  }
  return candidates;
}

}  // namespace assay::cudnn
