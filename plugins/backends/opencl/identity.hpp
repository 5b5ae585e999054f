// The facts that only extensions tell: which device this is, and the shape of its compute units.
#pragma once

#include "api.hpp"

namespace assay::opencl {

/// A device, and the way to ask about it.
struct DeviceQuery {
  decltype(&::clGetDeviceInfo) get_info;
  cl_device_id device;

  template <class Answer>
  std::optional<Answer> find(cl_device_info question) const {
    return find_info<Answer>(get_info, device, question);
  }
  bool has_extension(const std::string& name) const;
};

/// Those of `uuid`, `pci`, the link's facts, `wave_size` and `simds_per_unit` that are certain; and
/// `name` and `compiler_target` where the driver gives the second in place of the first.
Value identity_of(const DeviceQuery& device);

}  // namespace assay::opencl
