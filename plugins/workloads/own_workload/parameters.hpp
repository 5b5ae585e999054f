// A workload's schema, from the defaults that a suite writes. A default's spelling sets its type.
#pragma once

#include <list>

#include <assay/schema.hpp>

#include "workload_definition.hpp"

namespace assay::own {

struct Parameters {
  std::list<std::string> texts;  ///< What the fields borrow.
  std::vector<Field> fields;
  Value defaults = Value::Map{};  ///< Null for one that depends on a device or a file.
  /// The names and expressions of those that are read from files.
  std::vector<std::pair<std::string, Expression>> derived;

  /// Sets those that are read from files. Throws Invalid, or Failed if one was set otherwise.
  void derive(const WorkloadDefinition& workload, Value& values) const;
};

Parameters read_parameters(const Definition& params, const WorkloadDefinition& workload);

}  // namespace assay::own
