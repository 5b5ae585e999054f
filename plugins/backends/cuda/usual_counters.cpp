#include "usual_counters.hpp"

#include <array>

namespace assay::cuda {
namespace {

/// How the memory's byte counts begin: on most chips, and on GB202 and the smaller ones of its
/// family.
constexpr std::array dram_prefixes{"dram__bytes_", "dram__bytes_op_"};

std::vector<UsualCounter> counters_with(const std::string& dram) {
  const std::string read = dram + "read.sum";
  const std::string written = dram + "write.sum";
  const std::string l2 = "lts__t_bytes.sum";
  const auto hits = [](const std::string& sectors) {
    return Formula{sectors + "_lookup_hit.sum", {sectors + ".sum"}};
  };
  return {
      {"dram_read_bytes", "bytes", "read from the device's memory", {read}},
      {"dram_write_bytes", "bytes", "written to the device's memory", {written}},
      {"global_loads",
       "",
       "load instructions, one for each warp",
       {"smsp__inst_executed_op_global_ld.sum"}},
      {"global_stores",
       "",
       "store instructions, one for each warp",
       {"smsp__inst_executed_op_global_st.sum"}},
      {"l2_read_hit_rate", "", "the fraction of read sectors found in L2",
       hits("lts__t_sectors_op_read")},
      {"l2_write_hit_rate", "", "the same for written sectors", hits("lts__t_sectors_op_write")},
      {"l2_gbps", "GB/s", "L2's traffic over the operation's time", {.over = l2, .per_ns = true}},
      {"l2_over_dram", "", "L2's traffic as a multiple of the memory's", {l2, {read, written}}},
      {"occupancy",
       "",
       "the fraction of a busy multiprocessor's warp slots in use",
       {.over = "sm__warps_active.avg.pct_of_peak_sustained_active", .scale = 0.01}}};
}

}  // namespace

std::vector<UsualCounter> usual_counters() { return counters_with(dram_prefixes[0]); }

std::vector<Formula> formulas_for(const std::string& name) {
  std::vector<Formula> formulas;
  for (const char* dram : dram_prefixes) {
    for (const UsualCounter& each : counters_with(dram)) {
      if (each.name == name) formulas.push_back(each.formula);
    }
  }
  if (formulas.empty()) formulas.push_back({name});
  return formulas;
}

}  // namespace assay::cuda
