#include "timestamps.hpp"

namespace assay::vulkan {

Timestamps::Timestamps(Queue& queue)
    : shaders::Timestamps(queue.physical().limits().timestampPeriod,
                          queue.physical().timestamp_bits),
      queue_(queue) {
  if (queue.physical().timestamp_bits == 0)
    throw Unsupported("this device's queue has no timestamp queries");
  auto pool = tagged<VkQueryPoolCreateInfo>(VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO);
  pool.queryType = VK_QUERY_TYPE_TIMESTAMP;
  pool.queryCount = 2;
  create(queries_, api().vkCreateQueryPool, queue.device(), pool, "creating timestamp queries");
}

void Timestamps::begin_span() {
  VkCommandBuffer commands = queue_.recording();
  queue_.keep_together();  // Or the device would idle within the span, while the host records.
  api().vkCmdResetQueryPool(commands, queries_.get(), 0, 2);
  api().vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, queries_.get(), 0);
}

std::array<uint64_t, 2> Timestamps::end_span() {
  api().vkCmdWriteTimestamp(queue_.recording(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                            queries_.get(), 1);
  queue_.finish();
  std::array<uint64_t, 2> ticks{};
  check(api().vkGetQueryPoolResults(queue_.device(), queries_.get(), 0, 2, sizeof ticks,
                                    ticks.data(), sizeof(uint64_t),
                                    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
        "reading timestamps");
  return ticks;
}

}  // namespace assay::vulkan
