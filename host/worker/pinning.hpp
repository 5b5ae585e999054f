#pragma once

#include <assay/value.hpp>

namespace assay::host {

/// Keeps this thread, and those that it starts, on the CPUs nearest to a device's PCI slot, so that
/// the host's side of a copy is alike for every slot. It does nothing where those are not known,
/// or where this process may use none of them.
void pin_near(const Value& facts);

}  // namespace assay::host
