// What libassay_cub.so, which nvcc builds, offers the plugin.
#pragma once

#include <cstddef>
#include <cstdint>

#include <driver_types.h>

namespace assay::cub {

enum class Type { f32, f64, f16, bf16 };

struct Reduction {
  Type type;
  bool is_max;
  const void* x;
  void* y;
  int64_t count;
  void* stream;
  void* workspace;
  size_t workspace_bytes;
};

}  // namespace assay::cub

#pragma GCC visibility push(default)
extern "C" {

/// Enqueues it; or, if it has no workspace, only sets `workspace_bytes`.
cudaError_t assay_cub_reduce(assay::cub::Reduction* reduction);

const char* assay_cub_explain(cudaError_t error);

/// 300001 is 3.0.1.
int assay_cub_version();
}
#pragma GCC visibility pop
