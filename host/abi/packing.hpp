// Between a workload, which holds one 4-bit value in a byte, and memory, which holds two.
#pragma once

#include <memory>
#include <vector>

#include <assay/tensor.hpp>
#include <assay/workload.h>

namespace assay::host {

/// If any of the tensors has 4 bits, changes them to packed ones, and `problem` to one that fills
/// and checks those. The result must then outlive both; otherwise it is null.
std::shared_ptr<void> pack_tensors(assay_problem& problem, std::vector<Tensor>& tensors);

}  // namespace assay::host
