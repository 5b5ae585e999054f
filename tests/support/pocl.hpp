// Settings for PoCL, the OpenCL driver that the tests run on.
#pragma once

#include <cstdlib>

#include "tests/support/rig.hpp"

namespace assay::test {

/// Its optimiser is over half of a compile. For tests in which the kernels' own code is not the
/// subject; call it before PoCL is loaded. Such kernels are cached apart from the others.
inline void turn_off_pocl_optimiser() {
  // What is inlined but never folded grows so much that it takes ten times as long.
  setenv("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable -Dalways_inline=unused", 1);
  // Or it generates each kernel's code a second time, for the size of its block.
  setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 1);
  setenv("XDG_CACHE_HOME", (build_folder() + "/tests/cache/unoptimised").c_str(), 1);
}

}  // namespace assay::test
