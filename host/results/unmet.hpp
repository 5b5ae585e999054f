#pragma once

#include <optional>
#include <string>

#include <assay/value.hpp>

namespace assay::host {

/// One way in which a machine is not what its suite requires: an element of `run.unmet`.
struct Unmet {
  std::optional<std::string> device;  ///< None for a count.
  std::string key;
  Value value;
  std::string reason;

  static void fields(auto& self, auto&& field) {
    field("device", self.device);
    field("key", self.key);
    field("value", self.value);
    field("reason", self.reason);
  }
};

}  // namespace assay::host
