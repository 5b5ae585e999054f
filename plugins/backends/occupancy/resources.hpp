// What a compiler says that a GPU kernel needs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay::gpu {

struct KernelResources {
  std::string name;
  std::string target;
  uint64_t registers = 0;
  uint64_t stack_bytes = 0;
  uint64_t shared_bytes = 0;  ///< What it declares.
  uint64_t wave_size = 32;
  std::optional<uint64_t> scalar_registers{};
  std::optional<uint64_t> spill_bytes{};
  std::optional<uint64_t> spilled_registers{};
};

/// Each entry in what `ptxas -v` printed, under its symbol.
std::vector<KernelResources> read_ptxas_log(std::string_view log);

}  // namespace assay::gpu
