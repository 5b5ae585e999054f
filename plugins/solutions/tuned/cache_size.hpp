// How much of the last-level cache a kernel can count on.
#pragma once

#include <cstdint>

#include <assay/value.hpp>

namespace assay::tuned {

/// Always false on Arm, where a program cannot ask.
bool is_virtual_machine();

/// A virtual machine states its host's whole cache, though other guests fill most of it, so there
/// the size is capped by the number of cores. It is not measured: every round of a case, and every
/// node of a fleet, must choose the same kernel.
uint64_t usable_cache_bytes(const Value& facts, bool in_virtual_machine);

}  // namespace assay::tuned
