// The parameters of `latency`: a pointer chase.
#pragma once

#include <vector>

#include <assay/schema.hpp>

namespace assay {

struct LatencyParams {
  /// The schema. Each member has the name of its field.
  static std::vector<Field> fields();
  explicit LatencyParams(const Value& params);

  uint64_t bytes, stride, loads;
};

}  // namespace assay
