#include "throttle.hpp"

#include <array>
#include <cstring>

namespace assay::sensors {
namespace {

/// Where `indep_throttle_status` lies in the kernel's gpu_metrics_v1_3, v2_2 and v2_3.
struct Layout {
  char format, content;
  size_t offset;
};
constexpr std::array<Layout, 3> layouts{{{1, 3, 112}, {2, 2, 120}, {2, 3, 120}}};

// Its bits are the kernel's SMU_THROTTLER_*_BIT.
constexpr uint64_t power_bits = 0xffff;
constexpr uint64_t current_bits = power_bits << 16U;
constexpr uint64_t thermal_bits = power_bits << 32U;
constexpr uint64_t hot_spot_bit = uint64_t{1} << 36U;
constexpr uint64_t not_filled = ~uint64_t{0};

uint64_t status_in(std::string_view metrics) {
  uint64_t status = not_filled;
  for (const Layout& layout : layouts) {
    if (metrics.size() < layout.offset + sizeof status) continue;
    if (metrics[2] != layout.format || metrics[3] != layout.content) continue;
    std::memcpy(&status, &metrics[layout.offset], sizeof status);
  }
  return status;
}

}  // namespace

void read_throttle(std::string_view metrics, ThrottleSigns signs, Readings& readings) {
  uint64_t status = status_in(metrics);
  if (status == not_filled) return;
  if (!signs.is_busy) status &= ~(power_bits | current_bits);
  if (!signs.has_hot_spot) status &= ~hot_spot_bit;

  constexpr const char* limited =
      "the GPU's clock is held down by its power or current limit; for steady times, write "
      "profile_standard to its power_dpm_force_performance_level";
  readings.set_throttle((status & power_bits) != 0, "power", limited);
  readings.set_throttle((status & current_bits) != 0, "current", limited);
  readings.set_throttle((status & thermal_bits) != 0, "thermal",
                        "the GPU is throttled because it is too hot; improve its cooling, or write "
                        "profile_standard to its power_dpm_force_performance_level");
}

}  // namespace assay::sensors
