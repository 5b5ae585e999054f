// How GoogleTest shows a Value.
#pragma once

#include <ostream>

#include "host/results/serial.hpp"

namespace assay {

inline void PrintTo(const Value& value, std::ostream* to) { *to << host::to_json(value); }

}  // namespace assay
