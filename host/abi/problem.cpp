#include "host/abi/problem.hpp"

#include "host/abi/packing.hpp"
#include "host/abi/sized.hpp"

namespace assay::host {
namespace {

bool is_row_major(const Tensor& tensor) {
  if (tensor.name == nullptr || tensor.rank > ASSAY_MAX_RANK) return false;
  if (tensor.rank > 0 && tensor.strides[tensor.rank - 1] != 1) return false;
  uint64_t extent = 1;
  for (uint64_t axis = tensor.rank; axis-- > 0;) {
    if (tensor.sizes[axis] == 0 || tensor.strides[axis] < extent) return false;
    extent = product({tensor.strides[axis], tensor.sizes[axis]});
  }
  return product({extent, dtype_bytes(tensor.dtype)}) > 0;
}

}  // namespace

PosedProblem::PosedProblem(const assay_workload& workload, const Value& params) {
  const assay_problem* problem = nullptr;
  call(workload.pose, workload.data, ValueView(params).get(), &problem);
  if (problem == nullptr) throw Failed("the workload gave no problem");
  table_ =
      sized<assay_problem>(problem, offsetof(assay_problem, flops), "the workload's assay_problem");
  if (table_.destroy != nullptr) owner_.reset(table_.state, table_.destroy);

  for (const Tensor* tensor : listed(table_.tensors)) {
    tensors_.push_back(sized<assay_tensor>(tensor, offsetof(assay_tensor, strides) + 8,
                                           "a tensor of the workload"));
    if (!is_row_major(tensors_.back())) {
      throw Failed("the workload's tensor " + std::to_string(tensors_.size() - 1) +
                   " needs a name, a type, sizes above 0 and row-major strides");
    }
    if (is_input(tensors_.back()) && table_.fill == nullptr) {
      throw Failed("the workload has an input, and no function to fill it");
    }
  }
  packing_ = pack_tensors(table_, tensors_);
}

}  // namespace assay::host
