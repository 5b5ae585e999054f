// cub::DeviceReduce for each type. The 16-bit ones are widened as they are read, and rounded once.
#include <cmath>
#include <type_traits>

#include <cub/device/device_reduce.cuh>
#include <cub/version.cuh>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "reduce.hpp"

namespace {

using assay::cub::Reduction;
using assay::cub::Type;

template <class Real>
struct Add {
  __host__ __device__ Real operator()(Real left, Real right) const { return left + right; }
};

template <class Real>
struct Larger {
  __host__ __device__ Real operator()(Real left, Real right) const {
    return left < right ? right : left;
  }
};

template <class Stored, class Real>
cudaError_t reduce(Reduction& job) {
  const auto* x = static_cast<const Stored*>(job.x);
  auto* y = static_cast<Stored*>(job.y);
  const auto stream = static_cast<cudaStream_t>(job.stream);
  const auto fold = [&](auto operation, Real first) {
    return cub::DeviceReduce::Reduce(job.workspace, job.workspace_bytes, x, y, job.count, operation,
                                     first, stream);
  };
  if (job.is_max) return fold(Larger<Real>(), -INFINITY);
  if constexpr (std::is_same_v<Stored, Real>) {  // CUB has tunings for its own sum.
    return cub::DeviceReduce::Sum(job.workspace, job.workspace_bytes, x, y, job.count, stream);
  } else {
    return fold(Add<Real>(), 0);
  }
}

cudaError_t reduce_any(Reduction& job) {
  switch (job.type) {
    case Type::f32: return reduce<float, float>(job);
    case Type::f64: return reduce<double, double>(job);
    case Type::f16: return reduce<__half, float>(job);
    case Type::bf16: return reduce<__nv_bfloat16, float>(job);
  }
  return cudaErrorInvalidValue;
}

}  // namespace

cudaError_t assay_cub_reduce(Reduction* reduction) {
  if (reduction->workspace == nullptr) {
    // CUB reports any failure of the runtime to start, an old driver too, as an invalid device.
    int device = 0;
    if (const cudaError_t started = cudaGetDevice(&device)) return started;
  }
  return reduce_any(*reduction);
}

const char* assay_cub_explain(cudaError_t error) { return cudaGetErrorString(error); }

int assay_cub_version() { return CUB_VERSION; }
