#pragma once

#include <memory>
#include <vector>

#include <assay/tensor.hpp>
#include <assay/workload.h>

namespace assay::host {

/// Whether the workload makes its elements.
inline bool is_input(const Tensor& tensor) {
  return tensor.role == ASSAY_ROLE_IN || tensor.role == ASSAY_ROLE_IN_OUT;
}

/// Whether all of it is part of the answer.
inline bool is_output(const Tensor& tensor) {
  return tensor.role == ASSAY_ROLE_OUT || tensor.role == ASSAY_ROLE_IN_OUT;
}

/// A workload with its parameters. Throws Invalid as the workload does, and Failed if the tensors
/// that it asks for break the rules of tensor.h.
class PosedProblem {
 public:
  PosedProblem(const assay_workload& workload, const Value& params);

  const assay_problem& table() const { return table_; }
  const std::vector<Tensor>& tensors() const { return tensors_; }

 private:
  assay_problem table_{};
  std::shared_ptr<void> owner_;
  std::vector<Tensor> tensors_;
};

}  // namespace assay::host
