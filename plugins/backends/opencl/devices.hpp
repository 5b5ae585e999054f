// The devices of every platform, and what each says of itself.
#pragma once

#include <vector>

#include <assay/schema.hpp>

#include "api.hpp"

namespace assay::opencl {

/// In the loader's order of platforms. Throws Unavailable if there is none.
std::vector<cl_device_id> all_devices();

Value facts_of(cl_device_id device);
/// The facts that are this backend's own.
std::vector<Field> fact_fields();

Session open_session(uint32_t index);

}  // namespace assay::opencl
