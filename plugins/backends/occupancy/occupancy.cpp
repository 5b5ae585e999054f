#include "occupancy.hpp"

#include <algorithm>
#include <array>

#include <assay/tensor.hpp>

#include "common/code_report.hpp"

namespace assay::gpu {
namespace {

constexpr std::array<UnitLimits, 14> unit_limits{{
    {"sm_90", 132, 32, 16, 512, 8, 32, 228, 227, 128, 1024},
    {"sm_75", 40, 32, 8, 512, 8, 16, 64, 64, 256, 0},
    {"sm_80", 108, 32, 16, 512, 8, 32, 164, 163, 128, 1024},
    {"sm_86", 82, 32, 12, 512, 8, 16, 100, 99, 128, 1024},
    {"sm_87", 16, 32, 12, 512, 8, 16, 164, 163, 128, 1024},
    {"sm_89", 128, 32, 12, 512, 8, 24, 100, 99, 128, 1024},
    {"sm_100", 148, 32, 16, 512, 8, 32, 228, 227, 128, 1024},
    {"sm_120", 170, 32, 12, 512, 8, 24, 100, 99, 128, 1024},
    {"gfx90a", 104, 64, 8, 512, 8, 16, 64, 64, 512, 0},
    {"gfx908", 120, 64, 10, 256, 4, 16, 64, 64, 512, 0},
    {"gfx942", 304, 64, 8, 512, 8, 16, 64, 64, 512, 0},
    {"gfx1030", 40, 32, 16, 1024, 16, 32, 128, 64, 512, 0},
    {"gfx1100", 48, 32, 16, 1536, 24, 32, 128, 64, 512, 0},
    {"gfx1201", 32, 32, 16, 1536, 24, 32, 128, 64, 512, 0},
}};

Occupancy best_occupancy(const KernelResources& kernel, const UnitLimits& unit) {
  constexpr uint64_t largest_block = 1024;
  Occupancy best;
  for (uint64_t threads = unit.wave_size; threads <= largest_block; threads += unit.wave_size) {
    const Occupancy each = occupancy_of(kernel, unit, threads, 0);
    if (each.share > best.share) best = each;
  }
  return best;
}

}  // namespace

std::span<const UnitLimits> known_targets() { return unit_limits; }

const UnitLimits* limits_of(std::string_view target) {
  target = target.substr(0, target.find(':'));
  if (target.starts_with("sm_")) target = target.substr(0, target.find_last_not_of("af") + 1);
  const auto found = std::ranges::find(known_targets(), target, &UnitLimits::target);
  return found != known_targets().end() ? &*found : nullptr;
}

Occupancy occupancy_of(const KernelResources& kernel, const UnitLimits& unit,
                       uint64_t block_threads, uint64_t dynamic_shared_bytes) {
  const uint64_t block_waves = ceil_div(block_threads, unit.wave_size);
  Occupancy found{simds_in_unit * unit.waves / block_waves, 0, "the size of its blocks"};
  const auto at_most = [&](uint64_t blocks, std::string_view limit) {
    if (blocks < found.blocks) found = {blocks, 0, limit};
  };
  // AMD's limit is one of barriers, and a block of one wave needs none.
  if (block_waves > 1 || !unit.target.starts_with("gfx"))
    at_most(unit.blocks, "the size of its blocks");

  const uint64_t registers =
      round_up(std::max<uint64_t>(kernel.registers, 1), unit.register_granule);
  at_most(simds_in_unit * (unit.registers / registers) / block_waves, "registers");
  if (kernel.scalar_registers.value_or(0) > 0 && unit.target.starts_with("gfx9")) {
    constexpr uint64_t scalars_in_simd = 800;
    at_most(simds_in_unit * (scalars_in_simd / kernel.scalar_registers.value_or(1)) / block_waves,
            "scalar registers");
  }
  const uint64_t shared = kernel.shared_bytes + dynamic_shared_bytes;
  if (shared > unit.block_shared_kib << 10U) at_most(0, "shared memory");
  const uint64_t taken = round_up(shared + unit.reserved_shared_bytes, unit.shared_granule);
  if (taken > 0) at_most((unit.shared_kib << 10U) / taken, "shared memory");

  found.share = static_cast<double>(found.blocks * block_waves) /
                static_cast<double>(simds_in_unit * unit.waves);
  return found;
}

void report_kernel(const KernelResources& kernel, uint64_t block_threads,
                   uint64_t dynamic_shared_bytes) {
  Value item = Value::Map{{"name", kernel.name},
                          {"target", kernel.target},
                          {"registers", kernel.registers},
                          {"stack_bytes", kernel.stack_bytes},
                          {"shared_bytes", kernel.shared_bytes + dynamic_shared_bytes}};
  if (kernel.scalar_registers) item.set("scalar_registers", *kernel.scalar_registers);
  if (kernel.spill_bytes) item.set("spill_bytes", *kernel.spill_bytes);
  if (kernel.spilled_registers) item.set("spilled_registers", *kernel.spilled_registers);
  if (block_threads > 0) item.set("block_threads", block_threads);
  const UnitLimits* unit = limits_of(kernel.target);
  if (unit != nullptr && unit->wave_size == kernel.wave_size) {
    const Occupancy occupancy =
        block_threads > 0 ? occupancy_of(kernel, *unit, block_threads, dynamic_shared_bytes)
                          : best_occupancy(kernel, *unit);
    item.set("occupancy", occupancy.share);
    if (occupancy.share < 1) item.set("occupancy_limit", occupancy.limit);
  } else {
    report_note("There is no occupancy, as assay does not know the limits of " + kernel.target +
                " with waves of " + std::to_string(kernel.wave_size) + ".");
  }
  report_code("kernel", item);
}

}  // namespace assay::gpu
