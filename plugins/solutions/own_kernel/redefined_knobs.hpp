// A compiler only warns of a source that defines a knob's macro again, and then takes the source's
// value. So every value of that knob would time the same code.
#pragma once

#include <string>

#include <assay/value.hpp>

namespace assay::own {

/// Throws Failed if `file`, or a header that it includes from its own folder, gives one of `macros`
/// another value. What is under an #if, or follows an #undef, is taken to be meant.
void refuse_redefined_knobs(const std::string& file, const Value& macros);

}  // namespace assay::own
