#pragma once

#include <assay/value.hpp>

#include "host/system/platform.hpp"

namespace assay::host {

/// Keeps this thread, and those that it starts, on the CPUs nearest to a device's PCI slot, so that
/// the host's side of a copy is alike for every slot. It does nothing where those are not known,
/// or where this process may use none of them.
void pin_near(const Value& facts);

/// Gives the calling thread its share of `cpus`, as one of a node's `ranks`. Returns false if there
/// are too few for a share each.
bool pin_to_share(const CpuSet& cpus, uint64_t rank, uint64_t ranks);

}  // namespace assay::host
