// rmsnorm and swiglu as cuDNN's graphs.
#pragma once

#include "graph.hpp"

namespace assay::cudnn {

/// The tensors are x, weight and y.
Graph rmsnorm(const Value& params, const std::vector<Tensor>& tensors);

/// The tensors are gate, up and y.
Graph swiglu(const Value& params, const std::vector<Tensor>& tensors);

}  // namespace assay::cudnn
