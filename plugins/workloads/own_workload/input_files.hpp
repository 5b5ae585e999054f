// The files that fills name. A parameter may choose a file, and others may take their values from
// its size.
#pragma once

#include <memory>

#include "npy.hpp"
#include "workload_definition.hpp"

namespace assay::own {

/// Whether a fill's `file` is the parameter's name, or has {NAME} in it.
bool names_parameter(const Expression& file, const std::string& name);

/// Null if its path rests on a parameter that is not known. Throws Invalid.
std::shared_ptr<const NpyFile> open_input_file(const WorkloadDefinition& workload,
                                               const Expression& file, const Value& params);

/// An expression over `params` and the files' sizes, such as "offsets.size - 1". Null if it rests
/// on a parameter that is not known. Throws Invalid.
Value evaluate_with_files(const WorkloadDefinition& workload, const std::string& expression,
                          const Value& params);

}  // namespace assay::own
