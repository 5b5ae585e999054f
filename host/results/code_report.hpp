// What the plugins that compile a case said of its code. The SDK's code_report.h defines the keys.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "host/results/round.hpp"

namespace assay::host {

struct LoopRemark {
  std::string file;
  uint64_t line = 0;
  uint64_t column = 0;
  bool vectorised = false;
  std::string remark;

  static constexpr std::array required_keys{"file", "line", "vectorised"};
  ASSAY_FIELDS(file, line, column, vectorised, remark)
};

struct KernelUsage {
  std::string name;
  std::string target;
  uint64_t registers = 0;
  std::optional<uint64_t> scalar_registers;
  std::optional<uint64_t> spill_bytes;
  std::optional<uint64_t> spilled_registers;
  std::optional<uint64_t> stack_bytes;
  std::optional<uint64_t> shared_bytes;
  std::optional<uint64_t> block_threads;
  std::optional<double> occupancy;
  std::string occupancy_limit;

  static constexpr std::array required_keys{"name", "target", "registers"};
  ASSAY_FIELDS(name, target, registers, scalar_registers, spill_bytes, spilled_registers,
               stack_bytes, shared_bytes, block_threads, occupancy, occupancy_limit)
};

struct LaunchShape {
  uint64_t blocks = 0;
  uint64_t threads = 0;

  static constexpr std::array required_keys{"blocks", "threads"};
  ASSAY_FIELDS(blocks, threads)
};

struct KeptFile {
  std::string name;
  std::string contents;
  ASSAY_FIELDS(name, contents)
};

struct CodeReport {
  std::vector<LoopRemark> loops;
  std::vector<KernelUsage> kernels;
  std::vector<LaunchShape> launches;
  std::vector<KeptFile> files;
  Words notes;
  Status status = Status::ok;  ///< Of the attempt to create and run the solution.
  std::string message;
  std::optional<TimedSpan> repeated;  ///< When it ran over and over, for a profiler.

  ASSAY_FIELDS(loops, kernels, launches, files, notes, status, message, repeated)
};

}  // namespace assay::host
