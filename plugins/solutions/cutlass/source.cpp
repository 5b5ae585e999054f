#include "source.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "common/library_paths.hpp"

namespace assay::cutlass_plugin {

std::string headers_folder() {
  std::string folder = beside_plugin_folder("cutlass");
  if (access((folder + "/cutlass/cutlass.h").c_str(), R_OK) == 0) return folder;
  throw Unavailable("CUTLASS's headers are missing from " + folder +
                    "; install assay-cutlass again");
}

std::string source_text(const Problem& problem, const Configuration& configuration) {
  static constexpr const char* plan =
#include "plan.hpp.inc"
      ;
  static constexpr const char* wgmma_gemm =
#include "wgmma_gemm.cuh.inc"
      ;
  static constexpr const char* multistage =
#include "multistage.cuh.inc"
      ;
  static constexpr const char* multistage_gemm =
#include "multistage_gemm.cuh.inc"
      ;
  static constexpr const char* multistage_conv2d =
#include "multistage_conv2d.cuh.inc"
      ;
  static constexpr const char* entry =
#include "entry.cuh.inc"
      ;
  if (configuration.uses_wgmma()) return fmt::format("{}{}{}", plan, wgmma_gemm, entry);
  return fmt::format("{}{}{}{}", plan, multistage,
                     problem.is_convolution ? multistage_conv2d : multistage_gemm, entry);
}

}  // namespace assay::cutlass_plugin
