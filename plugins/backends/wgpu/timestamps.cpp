#include "timestamps.hpp"

namespace assay::wgpu {

Timestamps::Timestamps(Queue& queue, Memory& memory)
    : shaders::Timestamps(api().wgpuQueueGetTimestampPeriod(queue.handle())),
      queue_(queue),
      memory_(memory) {
  if (!queue.adapter().has(WGPUFeatureName_TimestampQuery)) {
    throw Unsupported("this adapter has no timestamp queries");
  }
  WGPUQuerySetDescriptor descriptor{};
  descriptor.type = WGPUQueryType_Timestamp;
  descriptor.count = 2;
  queries_.reset(api().wgpuDeviceCreateQuerySet(queue.device(), &descriptor));
  queue.check("creating timestamp queries");
  ticks_ = create_buffer(queue, 2 * sizeof(uint64_t),
                         WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc);
}

std::array<uint64_t, 2> Timestamps::end_span() {
  queue_.end_span(queries_.get());
  api().wgpuCommandEncoderResolveQuerySet(queue_.encoder(), queries_.get(), 0, 2, ticks_.get(), 0);
  std::array<uint64_t, 2> ticks{};
  memory_.download(ticks_.get(), 0, std::as_writable_bytes(std::span(ticks)));
  return ticks;
}

}  // namespace assay::wgpu
