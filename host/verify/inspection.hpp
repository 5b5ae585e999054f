// Looking at what an operation left. Each function throws Wrong: WrongAt, where it knows the place.
#pragma once

#include <optional>
#include <vector>

#include "host/verify/dump.hpp"
#include "host/verify/guarded_tensor.hpp"
#include "host/verify/inputs.hpp"

namespace assay::host {

using GuardedTensors = std::vector<GuardedTensor>;

bool has_nan(assay_dtype dtype);

/// Sets every bit of an output's elements: NaN in every floating type. To an integer any poison may
/// be the right answer, so on odd turns it gets zeros.
void poison(const GuardedTensor& output, uint64_t turn);

/// Nothing around the outputs has changed. Returns the first element that is poison or NaN.
std::optional<WrongAt> inspect_outputs(const GuardedTensors& tensors);

/// The inputs, and what lies around them, are as they were written.
void inspect_inputs(const GuardedTensors& tensors, const Inputs& inputs);

/// A hash of the outputs' elements and their indices. Padding and the device do not enter it.
uint64_t checksum_of_outputs(const GuardedTensors& tensors);

/// Elements of an output that differ from what an earlier operation on the same inputs left.
struct Suspects {
  size_t tensor = 0;
  std::vector<uint64_t> indices{};
};

/// Has the workload check the outputs, and returns what it says of its check.
Value ask_workload(const PosedProblem& problem, const GuardedTensors& tensors, const Inputs& inputs,
                   uint64_t seed, const Suspects& suspects, double rms_tolerance);

/// During `ask_workload`, on any thread: what one of the ranks was given. Throws Failed.
void read_checked_input(uint64_t rank, const assay_elements& into);

}  // namespace assay::host
