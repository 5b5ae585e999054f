// A workload's definition, evaluated for one set of parameters.
#pragma once

#include <memory>

#include <assay/tensor.hpp>

#include "npy.hpp"
#include "workload_definition.hpp"

namespace assay::own {

using native::is_floating;

/// A file; or else a range, whose ends are equal for a constant and whole for an integer type.
struct Fill {
  std::shared_ptr<const NpyFile> file;
  Value low;
  Value high;
  double vary = 0;         ///< The share by which checks move each element.
  bool is_stated = false;  ///< By the suite; otherwise it is the default.

  bool is_random() const { return file == nullptr && low != high; }
};

struct Tolerance {
  std::string at;
  double relative = 0;
  double absolute = 0;
};

/// Its name is borrowed from the definition.
struct TensorSpec : Tensor {
  std::string at;
  Fill fill;
  std::optional<Tolerance> tolerance;
};

struct ProblemSpec {
  Value params;
  std::vector<TensorSpec> tensors;
  uint64_t flops = 0;
  std::optional<uint64_t> bytes;
  const UserFunction* reference = nullptr;
};

/// Adds each fault to `faults`. A parameter may be null, as when only the definition is checked;
/// what depends on it is then zero. The definition must outlive the result.
ProblemSpec evaluate_workload(const WorkloadDefinition& workload, const Value& params,
                              Words& faults);

/// A number or an expression: an integer wherever it is whole. Throws Invalid.
Value evaluate_number(const std::string& text, const Value& params);

}  // namespace assay::own
