// conv2d as a cuDNN graph of one operation.
#pragma once

#include "graph.hpp"

namespace assay::cudnn {

/// The tensors are x, f and y. cuDNN infers the groups from the channels of the first two.
Graph convolution(const Value& params, const std::vector<Tensor>& tensors);

}  // namespace assay::cudnn
