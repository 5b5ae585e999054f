// The parameters of `conv2d`: images x (NHWC) convolved with filters f (KRSC).
#pragma once

#include <vector>

#include "input_type.hpp"

namespace assay {

struct Conv2dParams : InputType {
  /// The schema. Each member has the name of its field.
  static std::vector<Field> fields();
  explicit Conv2dParams(const Value& params);

  /// Places in the output, counted through the batch.
  uint64_t pixels() const { return batch * p * q; }
  uint64_t group_channels() const { return c / groups; }
  uint64_t group_filters() const { return k / groups; }
  /// The products in one output, which are also the elements of one filter.
  uint64_t depth() const { return r * s * group_channels(); }

  uint64_t batch, h, w, c, k, r, s, stride, pad, dilation, groups;
  uint64_t p, q;  ///< The output's height and width.
};

}  // namespace assay
