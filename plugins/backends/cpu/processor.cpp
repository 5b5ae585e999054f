#include "processor.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include <hwloc.h>
#include <sys/auxv.h>

#include <assay/error.hpp>

#include "affinity.hpp"

namespace assay::cpu {
namespace {

using Topology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

/// hwloc's plugins load GPU drivers, and only the environment can keep it from loading them.
Topology topology_without_plugins() {
  constexpr const char* variable = "HWLOC_PLUGINS_PATH";
  std::optional<std::string> before;
  if (const char* value = std::getenv(variable)) before = value;
  setenv(variable, "", 1);
  hwloc_topology_t topology = nullptr;
  const int status = hwloc_topology_init(&topology);
  before ? setenv(variable, before->c_str(), 1) : unsetenv(variable);
  if (status != 0) throw Failed("hwloc could not start");
  return {topology, hwloc_topology_destroy};
}

Topology load_topology() {
  Topology topology = topology_without_plugins();
  // That component visits every CPU in turn, to learn what Linux has already said.
  hwloc_topology_set_components(topology.get(), HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
  if (hwloc_topology_load(topology.get()) != 0) {
    throw Failed("hwloc could not read the processor's layout; check that /sys is mounted");
  }
  return topology;
}

std::string instruction_sets() {
  std::string names;
  [[maybe_unused]] const auto add = [&](const char* name, bool present) {
    if (present) names.append(names.empty() ? "" : " ").append(name);
  };
#if defined(__x86_64__)
  add("sse4.2", __builtin_cpu_supports("sse4.2"));
  add("avx", __builtin_cpu_supports("avx"));
  add("avx2", __builtin_cpu_supports("avx2"));
  add("fma", __builtin_cpu_supports("fma"));
  add("avx512f", __builtin_cpu_supports("avx512f"));
  add("avx512bf16", __builtin_cpu_supports("avx512bf16"));
#elif defined(__aarch64__)
  add("neon", (getauxval(AT_HWCAP) & HWCAP_ASIMD) != 0);
  add("sve", (getauxval(AT_HWCAP) & HWCAP_SVE) != 0);
#endif
  return names;
}

void name_processor(Processor& processor, hwloc_obj_t cpu) {
  for (hwloc_obj_t part = cpu; part != nullptr; part = part->parent) {
    if (const char* name = hwloc_obj_get_info_by_name(part, "CPUModel")) processor.name = name;
    if (const char* name = hwloc_obj_get_info_by_name(part, "CPUVendor")) processor.vendor = name;
  }
  processor.name.erase(processor.name.find_last_not_of(' ') + 1);
  if (processor.vendor == "AuthenticAMD") processor.vendor = "AMD";
  if (processor.vendor == "GenuineIntel") processor.vendor = "Intel";
}

/// The distinct parts of one type that hold any of `cpus`.
std::set<hwloc_obj_t> holders(hwloc_topology_t topology, hwloc_obj_type_t type,
                              const std::vector<hwloc_obj_t>& cpus) {
  std::set<hwloc_obj_t> parts;
  for (hwloc_obj_t cpu : cpus) parts.insert(hwloc_get_ancestor_obj_by_type(topology, type, cpu));
  parts.erase(nullptr);
  return parts;
}

void measure_caches(Processor& processor, hwloc_topology_t topology,
                    const std::vector<hwloc_obj_t>& cpus) {
  constexpr std::array levels{HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE};
  for (size_t level = 0; level < levels.size(); ++level) {
    uint64_t total = 0;
    for (hwloc_obj_t cache : holders(topology, levels.at(level), cpus)) {
      total += cache->attr->cache.size;
      uint64_t& largest = processor.level_bytes.at(level);
      largest = std::max<uint64_t>(largest, cache->attr->cache.size);
    }
    if (total != 0) processor.last_level_bytes = total;
  }
}

Processor find_processor() {
  const std::vector<uint32_t> allowed = allowed_cpus();
  const Topology owner = load_topology();
  hwloc_topology_t topology = owner.get();

  std::vector<hwloc_obj_t> cpus;
  std::map<hwloc_obj_t, size_t> taken_of_core;
  std::multimap<size_t, uint32_t> by_turn;
  for (hwloc_obj_t cpu = nullptr;
       (cpu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, cpu)) != nullptr;) {
    if (!std::binary_search(allowed.begin(), allowed.end(), cpu->os_index)) continue;
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, cpu);
    by_turn.emplace(taken_of_core[core != nullptr ? core : cpu]++, cpu->os_index);
    cpus.push_back(cpu);
  }
  if (cpus.empty()) throw Failed("hwloc knows none of this process's CPUs; unset HWLOC_ variables");

  Processor processor;
  for (const auto& turn : by_turn) processor.cpus.push_back(turn.second);
  processor.cores = taken_of_core.size();
  processor.sockets = holders(topology, HWLOC_OBJ_PACKAGE, cpus).size();
  processor.numa_nodes = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE);
  processor.instruction_sets = instruction_sets();
  name_processor(processor, cpus.front());
  measure_caches(processor, topology, cpus);
  return processor;
}

}  // namespace

const Processor& this_processor() {
  static const Processor processor = find_processor();
  return processor;
}

}  // namespace assay::cpu
