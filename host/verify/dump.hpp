// The elements around a fault, for a person to look at.
#pragma once

#include <assay/error.hpp>

namespace assay::host {

/// What the verifier throws.
struct WrongAnswer : Wrong {
  WrongAnswer(const std::string& cause, Value around) : Wrong(cause), dump(std::move(around)) {}

  /// A list of {name, first, values}, which is empty if no element is to blame. The bad tensor
  /// leads; the others follow if they have its index. A value is a number, "nan", "inf" or "-inf".
  Value dump;
};

/// What the parts of the verifier throw where they know the first bad element.
struct WrongAt : Wrong {
  WrongAt(size_t tensor_index, uint64_t element_index, const std::string& cause)
      : Wrong(cause), tensor(tensor_index), index(element_index) {}

  size_t tensor;
  uint64_t index;
};

class GuardedTensor;

/// WrongAnswer's `dump`, from the device's copies.
Value dump_around(const std::vector<GuardedTensor>& tensors, const WrongAt& fault);

}  // namespace assay::host
