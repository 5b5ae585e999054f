// The counters that `counters: true` asks for, in terms of CUPTI's metrics.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "common/words.hpp"

namespace assay::cuda {

/// The metric `over`, divided by the sum of those `under` it, if any.
struct Formula {
  std::string over;
  Words under{};
  double scale = 1;
  bool per_ns = false;

  Words metrics() const {
    Words all = under;
    all.push_back(over);
    return all;
  }
};

struct UsualCounter {
  const char* name;
  const char* unit;
  const char* help;
  Formula formula;
};

/// How the memory's byte counts begin: on most chips, and on GB202 and its smaller kin.
inline constexpr std::array dram_prefixes{"dram__bytes_", "dram__bytes_op_"};

inline std::vector<UsualCounter> usual_counters(const std::string& dram = dram_prefixes[0]) {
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

/// Any name but a usual one is a metric's own.
inline Formula formula_for(const std::string& name, const std::string& dram = dram_prefixes[0]) {
  for (const UsualCounter& each : usual_counters(dram)) {
    if (each.name == name) return each.formula;
  }
  return {name};
}

/// Adds a counter's metrics to a MetricSet, in its chip's spelling. None if the chip lacks them.
template <class Metrics>
std::optional<Formula> add_counter(Metrics& metrics, const std::string& name) {
  for (const char* dram : dram_prefixes) {
    Formula formula = formula_for(name, dram);
    if (std::ranges::all_of(formula.metrics(), [&](const auto& each) { return metrics.add(each); }))
      return formula;
  }
  return std::nullopt;
}

}  // namespace assay::cuda
