#include "latency.hpp"

#include <assay/error.hpp>

namespace assay {

std::vector<Field> LatencyParams::fields() {
  return {size_field("bytes", "the memory that the chase ranges over")
              .unit("bytes")
              .range(4, 0x1p34)
              .fallback("256MiB"),
          integer_field("stride", "the size of a node: a cache line or more")
              .unit("bytes")
              .range(4)
              .fallback("64"),
          integer_field("loads", "links that one operation follows")
              .range(1, 0x1p30)
              .fallback("32749")};
}

LatencyParams::LatencyParams(const Value& params)
    : bytes(params["bytes"].count()),
      stride(params["stride"].count()),
      loads(params["loads"].count()) {
  if (stride % sizeof(uint32_t) != 0) {
    throw Invalid("stride must be a multiple of 4, the size of a link");
  }
  if (bytes < stride) {
    throw Invalid("bytes holds no node; make it at least the stride, " + std::to_string(stride));
  }
}

}  // namespace assay
