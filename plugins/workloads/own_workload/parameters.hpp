// A workload's schema, from the defaults that a suite writes. A default's spelling sets its type.
#pragma once

#include <list>

#include <assay/schema.hpp>

#include "common/definer.hpp"

namespace assay::own {

struct Parameters {
  std::list<std::string> texts;  ///< What the fields borrow.
  std::vector<Field> fields;
  Value defaults = Value::Map{};  ///< Null for one that depends on a device.
};

Parameters read_parameters(const Definition& params);

}  // namespace assay::own
