#include "host/worker/pinning.hpp"

#include "host/abi/facts.hpp"

namespace assay::host {

void pin_near(const Value& facts) {
  const auto address = Facts(facts).pci();
  if (address && !Facts(facts).is_cpu()) pin_thread(cpus_near(*address) & allowed_cpus());
}

bool pin_to_share(const CpuSet& cpus, uint64_t rank, uint64_t ranks) {
  const uint64_t count = cpus.count();
  CpuSet share;
  for (size_t cpu = 0, place = 0; cpu < cpus.size(); ++cpu) {
    if (cpus[cpu] && place++ * ranks / count == rank) share.set(cpu);
  }
  pin_thread(count < ranks ? cpus : share);
  return count >= ranks;
}

}  // namespace assay::host
