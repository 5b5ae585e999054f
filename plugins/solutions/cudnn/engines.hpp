// Choosing among cuDNN's engines for a graph.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "choice.hpp"
#include "common/words.hpp"
#include "graph.hpp"

namespace assay::cudnn {

/// Only those that keep the precision asked for. A choice's plan may still fail to build.
class Engines {
 public:
  /// `dtype` has the precision to keep, so it is f16 for tf32. Without a `handle` it needs a
  /// `device`'s description.
  Engines(const Graph& problem, assay_dtype dtype, cudnnHandle_t handle,
          std::optional<Descriptor> device = {});

  /// Whether the engine works in NCHW, so that each operation also copies its inputs into that
  /// layout and its output back.
  bool transposes(const Choice& choice) const;

  /// What a heuristic suggests, with those that use the tensors as they lie before the others.
  std::vector<Choice> suggested_without_copies_first(cudnnBackendHeurMode_t mode) const;

  /// What a heuristic suggests, best first.
  std::vector<Choice> suggested(cudnnBackendHeurMode_t mode) const;

  /// Throws as cuDNN does if the engine does not serve the graph with those values.
  Descriptor configure(const Choice& choice) const;

  /// What each heuristic suggests, and then every engine over its knobs.
  Words all_names() const;

 private:
  bool is_exact(const Descriptor& engine) const;
  Descriptor engine_at(int64_t index) const;
  std::vector<Choice> choices_of(int64_t index, const std::multimap<int64_t, Choice>& starts) const;

  Descriptor graph_{CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR};
  bool channels_last_;
  assay_dtype dtype_;
  std::optional<Descriptor> device_;
};

}  // namespace assay::cudnn
