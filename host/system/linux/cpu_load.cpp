#include "host/system/cpu_load.hpp"

#include <chrono>
#include <cstdlib>
#include <thread>

#include <unistd.h>

#include "common/files.hpp"

namespace assay::host {

bool is_machine_busy() {
  constexpr int samples = 11;
  int busy_samples = 0;
  for (int sample = 0; sample < samples; ++sample) {
    // Its fourth word, such as "3/204", starts with the threads that can run, this one included.
    const Words words = split(try_read_file(system_path("/proc/loadavg")).value_or(""), ' ');
    if (words.size() < 4) return false;
    const long others = std::strtol(words[3].c_str(), nullptr, 10) - 1;
    if (2 * others >= sysconf(_SC_NPROCESSORS_ONLN)) ++busy_samples;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return 2 * busy_samples > samples;
}

}  // namespace assay::host
