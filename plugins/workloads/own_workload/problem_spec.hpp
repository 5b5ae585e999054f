// A workload's definition, evaluated for one set of parameters.
#pragma once

#include <memory>

#include <assay/tensor.hpp>

#include "npy.hpp"
#include "workload_definition.hpp"

namespace assay::own {

using native::is_floating;

/// A file, a generator, or else a range. Its ends are whole for an integer type, and are equal for
/// a constant and for a normal distribution's mean.
struct Fill {
  std::shared_ptr<const NpyFile> file{};
  const Generator* generator = nullptr;
  Value low{};
  Value high{};
  double deviation = 0;    ///< Of a normal distribution.
  double vary = 0;         ///< The share by which checks move each element.
  bool is_stated = false;  ///< By the suite; otherwise it is the default.
  bool is_random = false;  ///< It differs from seed to seed.
  /// Its elements may have to agree with each other, as a generator makes or reads them.
  bool is_structured = false;
};

struct Tolerance {
  std::string at;
  double relative = 0;
  double absolute = 0;
  double rms = 0;
};

/// Its name is borrowed from the definition. A complex tensor is a real one with a last axis of 2.
struct TensorSpec : Tensor {
  std::string at;
  bool is_complex = false;
  bool is_tf32 = false;  ///< It is stored as f32, and is filled with 11 digits.
  Fill fill;
  std::optional<Tolerance> tolerance;
};

struct ProblemSpec {
  Value params;
  Value derived{};  ///< Those of the parameters that were read from files.
  std::optional<std::string> unmet_constraint{};  ///< If there is one, the rest is not evaluated.
  std::vector<TensorSpec> tensors{};
  uint64_t flops = 0;
  std::optional<uint64_t> bytes{};
  const UserFunction* reference = nullptr;
  const UserFunction* check = nullptr;

  /// The place of the tensor that has this name.
  size_t index_of(std::string_view name) const;
};

/// Adds each fault to `faults`. A parameter may be null, as when only the definition is checked;
/// what depends on it is then zero. The definition must outlive the result.
ProblemSpec evaluate_workload(const WorkloadDefinition& workload, const Value& params,
                              Words& faults);

/// The lowest and the highest value.
std::pair<double, double> range_of(assay_dtype dtype);

/// A number or an expression: an integer wherever it is whole. Throws Invalid.
Value evaluate_number(const std::string& text, const Value& params);

}  // namespace assay::own
