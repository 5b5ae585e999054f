#pragma once

#include <optional>
#include <string>

#include <assay/value.hpp>

#include "host/system/record.hpp"

namespace assay::host {

/// One way in which a machine is not what its suite requires: an element of `run.unmet`.
struct Unmet {
  std::optional<std::string> device;  ///< None for a count.
  std::string key;
  Value value;
  std::string reason;

  ASSAY_FIELDS(device, key, value, reason)
};

}  // namespace assay::host
