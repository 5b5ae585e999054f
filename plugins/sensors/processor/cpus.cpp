#include "cpus.hpp"

#include <algorithm>

#include "sysfs/system_file.hpp"

namespace assay::sensors {
namespace {

using namespace sysfs;

/// From a list such as "0-3,8". Empty if it is none.
Cpus cpus_in(std::string_view list) {
  constexpr double most_cpus = 8192;
  Cpus cpus;
  for (const std::string& range : split(list, ',')) {
    const Words ends = split(range, '-');
    const Reading first = ends.empty() ? std::nullopt : integer_of(ends.front());
    const Reading last = ends.empty() ? std::nullopt : integer_of(ends.back());
    if (!first || !last || *last >= most_cpus || (!cpus.empty() && *first <= cpus.back()))
      return {};
    for (auto cpu = static_cast<uint32_t>(*first); cpu <= *last; ++cpu) cpus.push_back(cpu);
  }
  return cpus;
}

}  // namespace

Cpus usable_cpus() {
  Cpus cpus;
  for (const std::string& name : names_in(system_path("/sys/devices/system/cpu"), "cpu*")) {
    const Cpus named = cpus_in(name.substr(3));
    cpus.insert(cpus.end(), named.begin(), named.end());
  }
  std::sort(cpus.begin(), cpus.end());
  Cpus allowed =
      cpus_in(word_after(text_in(system_path("/proc/self/status")), "Cpus_allowed_list:"));
  if (cpus.empty()) return allowed;
  if (!allowed.empty()) {
    std::erase_if(cpus, [&](uint32_t cpu) {
      return !std::binary_search(allowed.begin(), allowed.end(), cpu);
    });
  }
  return cpus;
}

std::string folder_of_cpu(uint32_t cpu) {
  return system_path("/sys/devices/system/cpu/cpu" + std::to_string(cpu));
}

Cpus spread(const Cpus& cpus, size_t most) {
  Cpus chosen(std::min(most, cpus.size()));
  for (size_t at = 0; at < chosen.size(); ++at) chosen[at] = cpus[at * cpus.size() / chosen.size()];
  return chosen;
}

}  // namespace assay::sensors
