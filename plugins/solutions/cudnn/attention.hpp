// attention as the graph of products, a mask and a softmax that cuDNN recognises and fuses. It
// matches the pattern operation by operation, so the steps cannot be simplified or reordered.
#pragma once

#include "graph.hpp"

namespace assay::cudnn {

/// The tensors are q, k, v, any page table and lengths, and o.
Graph attention(const Value& params, const std::vector<Tensor>& tensors);

}  // namespace assay::cudnn
