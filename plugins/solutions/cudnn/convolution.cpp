#include "convolution.hpp"

#include "params/conv2d.hpp"

namespace assay::cudnn {

Graph convolution(const Value& params, const std::vector<Tensor>& tensors) {
  const Conv2dParams conv(params);
  const bool wide = conv.dtype == ASSAY_F64;
  const auto on_both_axes = [](uint64_t size) {
    return std::vector<int64_t>(2, static_cast<int64_t>(size));
  };
  Graph graph;
  graph.channels_last = true;
  const auto channels_second = [&](int index) {
    return graph.stored(tensors.at(index), {0, 3, 1, 2}).descriptor;
  };
  Descriptor window(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR);
  window.set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, wide ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT)
      .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_CROSS_CORRELATION)
      .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, int64_t{2})
      .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, on_both_axes(conv.pad))
      .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, on_both_axes(conv.pad))
      .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, on_both_axes(conv.dilation))
      .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, on_both_axes(conv.stride))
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
  graph.operations.push_back(forward.finish());
  return graph;
}

}  // namespace assay::cudnn
