// What dispatch.py answers, from this process or from the helper.
#pragma once

#include <string_view>

#include <assay/value.hpp>

namespace assay::python {

/// Passes its warnings and files on to the host. Returns its value, or throws what it refuses with.
Value read_reply(std::string_view json);

}  // namespace assay::python
