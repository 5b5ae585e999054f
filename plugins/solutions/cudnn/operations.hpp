// conv2d and attention, each as one operation of a cuDNN graph.
#pragma once

#include <assay/tensor.hpp>

#include "descriptor.hpp"

namespace assay::cudnn {

/// A problem's tensors are known to cuDNN by their places in its list, and the scale by this.
constexpr int64_t scale_id = 100;

inline cudnnDataType_t type_of(assay_dtype dtype) {
  switch (dtype) {
    case ASSAY_F32: return CUDNN_DATA_FLOAT;
    case ASSAY_F64: return CUDNN_DATA_DOUBLE;
    case ASSAY_F16: return CUDNN_DATA_HALF;
    case ASSAY_BF16: return CUDNN_DATA_BFLOAT16;
    default: throw Unsupported("cuDNN does not compute in " + dtype_name(dtype));
  }
}

/// cuDNN fixes the order in which it lists an operand's axes, and learns the layout from their
/// strides. `axes` has, for each of its four, ours.
inline Descriptor operand(const Tensor& tensor, int64_t id, std::array<int, 4> axes,
                          bool by_value = false) {
  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;
  for (const int axis : axes) {
    sizes.push_back(static_cast<int64_t>(tensor.sizes[axis]));
    strides.push_back(static_cast<int64_t>(tensor.strides[axis]));
  }
  return Descriptor(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
      .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, id)
      .set(CUDNN_ATTR_TENSOR_DATA_TYPE, type_of(tensor.dtype))
      .set(CUDNN_ATTR_TENSOR_DIMENSIONS, sizes)
      .set(CUDNN_ATTR_TENSOR_STRIDES, strides)
      .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, int64_t{16})
      .set(CUDNN_ATTR_TENSOR_IS_BY_VALUE, by_value)
      .finish();
}

/// The tensors are x, f and y. cuDNN infers the groups from the channels of the first two.
inline Descriptor convolution(const Value& params, const std::vector<Tensor>& tensors) {
  const bool wide = tensors.at(0).dtype == ASSAY_F64;
  const auto on_both_axes = [&](const char* name) {
    return std::vector<int64_t>(2, params[name].integer());
  };
  const auto channels_second = [&](int id) { return operand(tensors.at(id), id, {0, 3, 1, 2}); };
  Descriptor window(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR);
  window.set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, wide ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT)
      .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_CROSS_CORRELATION)
      .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, int64_t{2})
      .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, on_both_axes("pad"))
      .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, on_both_axes("pad"))
      .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, on_both_axes("dilation"))
      .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, on_both_axes("stride"))
      .finish();

  Descriptor forward(CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR);
  const auto scale = [&](auto one) {
    forward.set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, one)
        .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA, decltype(one){0});
  };
  forward.set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, channels_second(0))
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W, channels_second(1))
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, channels_second(2))
      .set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC, window);
  wide ? scale(1.0) : scale(1.0F);
  return forward.finish();
}

/// The tensors are q, k, v and o.
inline Descriptor attention([[maybe_unused]] const Value& params,
                            [[maybe_unused]] const std::vector<Tensor>& tensors) {
#if CUDNN_VERSION >= 91301
  if (api().cudnnGetVersion() < 91301) throw Unsupported("attention needs cuDNN 9.13.1 or later");
  if (dtype_bytes(tensors.at(0).dtype) != 2) {
    throw Unsupported("cuDNN's attention is for f16 and bf16 only");
  }
  if (params["head_dim"].count() % 8 != 0) {
    throw Unsupported("cuDNN's attention needs a head_dim that is a multiple of 8");
  }
  // A single query sees every key, masked or not.
  if (params["causal"].flag() && params["seq"].count() > 1) {
    throw Unsupported("this solution uses cuDNN's attention operation, which takes no causal mask");
  }
  const auto heads_second = [&](int id) { return operand(tensors.at(id), id, {0, 2, 1, 3}); };
  const Tensor scale = make_tensor("scale", ASSAY_ROLE_IN, ASSAY_F32, {1, 1, 1, 1});
  return Descriptor(CUDNN_BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR)
      .set(CUDNN_ATTR_OPERATION_SDPA_FWD_QDESC, heads_second(0))
      .set(CUDNN_ATTR_OPERATION_SDPA_FWD_KDESC, heads_second(1))
      .set(CUDNN_ATTR_OPERATION_SDPA_FWD_VDESC, heads_second(2))
      .set(CUDNN_ATTR_OPERATION_SDPA_FWD_ODESC, heads_second(3))
      .set(CUDNN_ATTR_OPERATION_SDPA_FWD_SCALEDESC, operand(scale, scale_id, {0, 1, 2, 3}, true))
      .finish();
#else
  throw Unsupported("attention needs a build of this plugin with cuDNN 9.13.1 or later");
#endif
}

}  // namespace assay::cudnn
