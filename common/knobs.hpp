// Offering a knob's values, as a solution's `accept` does.
#pragma once

#include <initializer_list>

#include <assay/value.hpp>

namespace assay {

/// The default, and then those of `others` that differ from it and from each other.
Value knob_values(const Value& fallback, std::initializer_list<Value> others);

}  // namespace assay
