#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <assay/tensor.hpp>
#include <assay/workload.h>

#include "common/words.hpp"
#include "host/system/record.hpp"

namespace assay::host {

/// Whether the workload makes its elements.
inline bool is_input(const Tensor& tensor) {
  return tensor.role == ASSAY_ROLE_IN || tensor.role == ASSAY_ROLE_IN_OUT;
}

/// Whether all of it is part of the answer.
inline bool is_output(const Tensor& tensor) {
  return tensor.role == ASSAY_ROLE_OUT || tensor.role == ASSAY_ROLE_IN_OUT;
}

/// What planning learns of a problem.
struct ProblemOutline {
  std::optional<Words> tensors{};            ///< Their names, unless it could not be posed.
  Value derived{};                           ///< The parameters that the workload works out.
  Words files{};                             ///< Those that its parameters choose.
  std::optional<std::string> unsupported{};  ///< Why its cases are to be skipped.
  ASSAY_FIELDS(tensors, derived, files, unsupported)
};

/// A workload with its parameters. Throws Invalid as the workload does, and Failed if the tensors
/// that it asks for break the rules of tensor.h. Its 4-bit tensors are packed.
class PosedProblem {
 public:
  PosedProblem(const assay_workload& workload, const Value& params);

  const assay_problem& table() const { return table_; }
  const std::vector<Tensor>& tensors() const { return tensors_; }
  /// Whether an input may hold elements from several seeds.
  bool may_mix(size_t tensor) const {
    return table_.may_mix == nullptr || table_.may_mix(table_.state, tensor) != 0;
  }

 private:
  assay_problem table_{};
  std::shared_ptr<void> owner_;
  std::vector<Tensor> tensors_;
  std::shared_ptr<void> packing_;
};

}  // namespace assay::host
