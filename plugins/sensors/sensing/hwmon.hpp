// The kernel's hardware monitors: folders of files such as temp1_input, named by temp1_label.
#pragma once

#include "system_file.hpp"

namespace assay::sensing {

inline constexpr double millidegrees = 1e3;

/// The inputs of one `type`, such as "temp", whose label in lower case matches the glob `label`.
SystemFiles inputs_labelled(const std::string& monitor, const std::string& type,
                            std::string_view label);

/// The hottest. A sensor that is broken or unconnected gives a temperature that no chip has.
Reading temperature_c(SystemFiles& inputs);

}  // namespace assay::sensing
