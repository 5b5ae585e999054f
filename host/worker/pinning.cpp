#include "host/worker/pinning.hpp"

#include <cstdio>

#include <sched.h>

#include "host/system/files.hpp"
#include "host/system/places.hpp"

namespace assay::host {

void pin_near(const Value& facts) {
  if (!facts["pci"].is_text() || facts["kind"] == "cpu") return;
  const auto listed =
      try_read_file(system_path("/sys/bus/pci/devices/" + facts["pci"].text() + "/local_cpulist"));
  cpu_set_t allowed;
  if (!listed || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;

  cpu_set_t near;
  CPU_ZERO(&near);
  for (const std::string& range : split(*listed, ',')) {  // Such as "0-15,32".
    unsigned first = 0;
    unsigned last = 0;
    const int ends = std::sscanf(range.c_str(), "%u-%u", &first, &last);
    if (ends == 1) last = first;
    for (unsigned cpu = first; ends > 0 && cpu <= last && cpu < CPU_SETSIZE; ++cpu)
      CPU_SET(cpu, &near);
  }
  CPU_AND(&near, &near, &allowed);
  if (CPU_COUNT(&near) > 0) sched_setaffinity(0, sizeof near, &near);
}

}  // namespace assay::host
