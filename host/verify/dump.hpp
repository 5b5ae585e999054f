// The elements around a fault, for a person to look at.
#pragma once

#include <cstddef>
#include <span>

#include <assay/dtype.hpp>
#include <assay/error.hpp>

#include "host/results/round.hpp"

namespace assay::host {

/// What the verifier throws.
struct WrongAnswer : Wrong {
  WrongAnswer(const std::string& cause, Dump around) : Wrong(cause), dump(std::move(around)) {}

  /// Empty if no element is to blame. The bad tensor leads; the others follow if they have its
  /// index.
  Dump dump;
};

/// What the parts of the verifier throw where they know the first bad element.
struct WrongAt : Wrong {
  WrongAt(size_t tensor_index, uint64_t element_index, const std::string& cause, Value right = {})
      : Wrong(cause), tensor(tensor_index), index(element_index), expected(std::move(right)) {}

  /// For a fault that this element only helps to find, such as a write just past it.
  static WrongAt beside(size_t tensor_index, uint64_t element_index, const std::string& cause) {
    WrongAt fault(tensor_index, element_index, cause);
    fault.is_in_element = false;
    return fault;
  }

  size_t tensor;
  uint64_t index;
  Value expected;  ///< A number, or null.
  bool is_in_element = true;
};

class GuardedTensor;

/// One stored element as a number; null if its type has no conversion.
Value element_value(assay_dtype dtype, std::span<const std::byte> element);

/// WrongAnswer's `dump`, from the device's copies.
Dump dump_around(const std::vector<GuardedTensor>& tensors, const WrongAt& fault);

}  // namespace assay::host
