#include "tensor_maps.hpp"

#include <array>
#include <cstring>

#include <cuda.h>
#include <fmt/core.h>

#include <assay/library.hpp>

namespace assay::cutlass_plugin {
namespace {

CUtensorMap encoded(const TensorMap& map) {
  static const struct {
    Library library{{"libcuda.so.1"}, "install NVIDIA's driver"};
    ASSAY_IMPORT(library, cuDriverGetVersion);
    ASSAY_IMPORT(library, cuTensorMapEncodeTiled);
  } driver;

  constexpr std::array types{CU_TENSOR_MAP_DATA_TYPE_UINT16, CU_TENSOR_MAP_DATA_TYPE_UINT32,
                             CU_TENSOR_MAP_DATA_TYPE_FLOAT16, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16,
                             CU_TENSOR_MAP_DATA_TYPE_FLOAT32};
  const std::array<cuuint64_t, 3> sizes{map.sizes[0], map.sizes[1], map.sizes[2]};
  const std::array<cuuint64_t, 2> strides{map.strides_bytes[1], map.strides_bytes[2]};
  const std::array<cuuint32_t, 3> every_element{1, 1, 1};
  const CUtensorMapSwizzle swizzle = map.swizzle_bytes == 128  ? CU_TENSOR_MAP_SWIZZLE_128B
                                     : map.swizzle_bytes == 64 ? CU_TENSOR_MAP_SWIZZLE_64B
                                     : map.swizzle_bytes == 32 ? CU_TENSOR_MAP_SWIZZLE_32B
                                                               : CU_TENSOR_MAP_SWIZZLE_NONE;
  CUtensorMap made{};
  const CUresult result = driver.cuTensorMapEncodeTiled(
      &made, types.at(map.type), sizes.size(), map.data, sizes.data(), strides.data(), map.box,
      every_element.data(), CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
      CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (result != CUDA_SUCCESS) {
    throw Failed(fmt::format("NVIDIA's driver refuses a tensor map, with error {}",
                             static_cast<int>(result)));
  }

  // CUTLASS's own host code clears this bit for a small tensor, on drivers up to that of CUDA 13.1.
  int version = 0;
  driver.cuDriverGetVersion(&version);
  uint64_t extent_bytes = map.strides_bytes[0];
  for (size_t axis = 0; axis < sizes.size(); ++axis)
    extent_bytes += (sizes[axis] - 1) * map.strides_bytes[axis];
  if (version <= 13010 && extent_bytes < 128 << 10) made.opaque[1] &= ~(uint64_t{1} << 21U);
  return made;
}

}  // namespace

void encode_tensor_maps(Plan& plan) {
  for (unsigned each = 0; each < plan.map_count; ++each) {
    const CUtensorMap made = encoded(plan.maps[each]);
    std::memcpy(&plan.parameters[plan.maps[each].offset_bytes], &made, sizeof made);
  }
}

}  // namespace assay::cutlass_plugin
