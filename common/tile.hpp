// The detail `tile` of solution.h, from which the host works out how well a problem fills a device.
#pragma once

#include <array>

#include <assay/value.hpp>

namespace assay {

struct Tile {
  std::array<uint64_t, 2> extent;  ///< The rows and columns of the output that it tiles.
  std::array<uint64_t, 2> size;
  uint64_t batch = 1;
  uint64_t split_k = 1;
  uint64_t threads = 0;  ///< In a block. 0 is unknown.

  Value described() const {
    Value map = Value::Map{{"extent", Value::list_of(extent)},
                           {"size", Value::list_of(size)},
                           {"batch", batch},
                           {"split_k", split_k}};
    if (threads != 0) map.set("threads", threads);
    return map;
  }
};

}  // namespace assay
