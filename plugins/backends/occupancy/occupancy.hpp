// How many waves of a kernel a compute unit can hold at once.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "resources.hpp"

namespace assay::gpu {

/// Every target's unit has this many SIMDs, or warp schedulers.
inline constexpr uint64_t simds_in_unit = 4;

/// One compute unit: a multiprocessor, a CU, or on RDNA a workgroup processor.
struct UnitLimits {
  std::string_view target;
  uint64_t typical_units;  ///< Of a well-known card.
  uint64_t wave_size;
  uint64_t waves;  ///< Of one SIMD, as are the registers, which are counted for each lane.
  uint64_t registers;
  uint64_t register_granule;
  uint64_t blocks;
  uint64_t shared_kib;
  uint64_t block_shared_kib;
  uint64_t shared_granule;
  uint64_t reserved_shared_bytes;  ///< For each block.
};

/// Each vendor's first is its default.
std::span<const UnitLimits> known_targets();
/// It takes "sm_90a" and "gfx90a:xnack-" too. Null for an unknown one.
const UnitLimits* limits_of(std::string_view target);

struct Occupancy {
  uint64_t blocks = 0;
  double share = 0;        ///< Of the unit's places for waves.
  std::string_view limit;  ///< What keeps another block out.
};

Occupancy occupancy_of(const KernelResources& kernel, const UnitLimits& unit,
                       uint64_t block_threads, uint64_t dynamic_shared_bytes);

/// Adds the kernel to the code report. With 0 threads, its occupancy is that of the best block.
void report_kernel(const KernelResources& kernel, uint64_t block_threads = 0,
                   uint64_t dynamic_shared_bytes = 0);

}  // namespace assay::gpu
