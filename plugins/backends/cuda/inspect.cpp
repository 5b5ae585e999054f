// The cuda backend's part of cuda_family/kernel_report.hpp.
#include "common/code_report.hpp"
#include "common/files.hpp"
#include "cuda_family/kernel_report.hpp"
#include "nvrtc.hpp"

namespace assay::gpu {

const Compiler& offline_compiler() {
  constexpr int newest_major = 14;  // No driver has to load its code.
  static const Compiler nvrtc = cuda::open_nvrtc(newest_major);
  return nvrtc;
}

std::optional<KernelResources> inspect_code(const Compilation& compiled, const std::string& stem) {
  if (!compiled.listing.empty()) keep_file(stem + ".ptx", "the PTX", compiled.listing);
  for (const KernelResources& kernel : read_ptxas_log(compiled.log)) {
    if (kernel.name != compiled.binary.symbol) continue;
    const std::string file = keep_file(stem + ".cubin", "the machine code", compiled.binary.code);
    const std::string toolkit = environment("CUDA_HOME").value_or(ASSAY_CUDA_HEADERS "/..");
    keep_disassembly(stem + ".sass", {find_program("nvdisasm").value_or(toolkit + "/bin/nvdisasm"),
                                      "--print-code", "--print-line-info", file});
    return kernel;
  }
  return std::nullopt;
}

}  // namespace assay::gpu
