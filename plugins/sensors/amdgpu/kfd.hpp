// The processes that compute on an AMD GPU through ROCm. Those that only draw are not known.
#pragma once

#include "polling/polled_sensors.hpp"

namespace assay::sensors {

/// The id that ROCm's kernel driver has for the GPU at a PCI address; empty if it has none.
std::string kfd_id_of(const std::string& pci);

/// Those that have a queue on that GPU.
ProcessIds processes_on(const std::string& kfd_id);

}  // namespace assay::sensors
