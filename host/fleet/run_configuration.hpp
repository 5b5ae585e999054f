// What a run was made with, which must be the same on nodes that are compared.
#pragma once

#include <ctime>
#include <optional>

#include "host/results/run_header.hpp"

namespace assay::host {

struct RunProperty {
  std::string name;  ///< As in "its NAME is VALUE".
  Value value;
  std::string among;  ///< Only nodes that agree in this must agree in the value.
};

struct RunConfiguration {
  std::vector<RunProperty> list{};
  std::optional<std::time_t> started{};
  bool is_retest = false;
  Words required_models{};  ///< The globs that the suite's `require` gives as `name`.
};

RunConfiguration configuration_of(const RunHeader& run);

}  // namespace assay::host
