#include "host/worker/pinning.hpp"

#include "host/abi/facts.hpp"
#include "host/system/platform.hpp"

namespace assay::host {

void pin_near(const Value& facts) {
  const auto address = Facts(facts).pci();
  if (address && !Facts(facts).is_cpu()) pin_thread(cpus_near(*address) & allowed_cpus());
}

}  // namespace assay::host
