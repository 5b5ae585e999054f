#include "host/worker/pinning.hpp"

#include "host/system/platform.hpp"

namespace assay::host {

void pin_near(const Value& facts) {
  if (!facts["pci"].is_text() || facts["kind"] == "cpu") return;
  pin_thread(cpus_near(facts["pci"].text()) & allowed_cpus());
}

}  // namespace assay::host
