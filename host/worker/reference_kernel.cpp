#include "host/worker/reference_kernel.hpp"

#include <algorithm>
#include <array>

#include <assay/abilities/threads.h>

#include "host/system/clock.hpp"

namespace assay::host {
namespace {

/// Arithmetic at the full rate of the vector units, so it feels a lower clock and a neighbour on
/// its core as a tuned kernel does. It stays in registers: on some virtual machines a loop of loads
/// and stores jumps between two speeds that no real kernel shows. Saved runs hold its times, so do
/// not change it.
void reference_kernel(void* /*context*/, uint32_t thread) {
  using Lanes = float __attribute__((vector_size(16)));
  std::array<Lanes, 12> chains{};
  for (Lanes& chain : chains) chain += static_cast<float>(thread++);
  for (int step = 0; step < 500; ++step) {
#pragma GCC unroll 12
    for (auto& chain : chains) chain = chain * 0.75F + 1;
  }
  const std::array<Lanes, 12> ends = chains;
  asm volatile("" : : "r"(ends.data()) : "memory");
}

double time_now(const OpenDevice& device) {
  const auto threads = ability_of<assay_threads>(device.backend(), ASSAY_THREADS);
  const auto count = static_cast<uint32_t>(device.facts()["threads"].otherwise(1).count());
  Duration quickest = Duration::max();
  for (int each = 0; each < 7; ++each) {
    const auto start = Clock::now();
    // Many short calls, so that it also feels how far apart the threads' cores are. A hypervisor
    // moves them between chiplets for seconds at a time, which changes real kernels by up to 70%.
    for (int call = 0; call < 60; ++call) {
      threads ? threads->run(device.handle(), count, reference_kernel, nullptr)
              : reference_kernel(nullptr, 0);
    }
    quickest = std::min<Duration>(quickest, Clock::now() - start);
  }
  return to_ns(quickest);
}

}  // namespace

std::optional<double> time_reference_kernel(const OpenDevice& device) {
  if (!device.is_cpu()) return std::nullopt;
  static Clock::time_point timed_at;  // A worker has one device for all its life.
  static double time_ns = 0;
  if (time_ns == 0 || Clock::now() - timed_at > std::chrono::milliseconds(50)) {
    time_ns = time_now(device);
    timed_at = Clock::now();
  }
  return time_ns;
}

}  // namespace assay::host
