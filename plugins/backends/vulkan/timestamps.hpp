// The timer `timestamps`, from a pool of two queries.
#pragma once

#include "queue.hpp"
#include "shaders/timestamps.hpp"

namespace assay::vulkan {

class Timestamps final : public shaders::Timestamps {
 public:
  /// Throws Unsupported if the queue has no timestamps.
  explicit Timestamps(Queue& queue);

 private:
  void finish() override { queue_.finish(); }
  void begin_span() override;
  std::array<uint64_t, 2> end_span() override;

  Queue& queue_;
  Owned<VkQueryPool, &Api::vkDestroyQueryPool> queries_;
};

}  // namespace assay::vulkan
