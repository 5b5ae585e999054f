#include "timestamps.hpp"

#include <cstring>

namespace assay::d3d12::ASSAY_D3D12_NAMESPACE {
namespace {

using Ticks = std::array<uint64_t, 2>;

double period_ns_of(Queue& queue) {
  UINT64 ticks_per_second = 0;
  if (FAILED(queue.handle().GetTimestampFrequency(&ticks_per_second)) || ticks_per_second == 0)
    throw Unsupported("this device has no timestamp queries");
  return 1e9 / static_cast<double>(ticks_per_second);
}

}  // namespace

TimestampQueries::TimestampQueries(Queue& queue)
    : Timestamps(period_ns_of(queue)),
      queue_(queue),
      ticks_(queue, sizeof(Ticks), ASSAY_PLACE_PINNED) {
  const D3D12_QUERY_HEAP_DESC heap{D3D12_QUERY_HEAP_TYPE_TIMESTAMP, 2, 0};
  queue.check(queue.device().CreateQueryHeap(&heap, ASSAY_D3D12_INTO(queries_)),
              "creating timestamp queries");
}

void TimestampQueries::begin_span() {
  queue_.commands().EndQuery(queries_.get(), D3D12_QUERY_TYPE_TIMESTAMP, 0);
}

Ticks TimestampQueries::end_span() {
  ID3D12GraphicsCommandList& commands = queue_.commands();
  commands.EndQuery(queries_.get(), D3D12_QUERY_TYPE_TIMESTAMP, 1);
  ticks_.use_as(D3D12_RESOURCE_STATE_COPY_DEST);
  commands.ResolveQueryData(queries_.get(), D3D12_QUERY_TYPE_TIMESTAMP, 0, 2, ticks_.resource(), 0);
  std::memset(ticks_.host_address(), 0, sizeof(Ticks));
  queue_.finish();
  Ticks ticks{};
  std::memcpy(ticks.data(), ticks_.host_address(), sizeof ticks);
  // ExecuteCommandLists has no way to say that it failed.
  if (ticks == Ticks{}) Queue::fail_lost("reading the device's clock");
  return ticks;
}

}  // namespace assay::d3d12::ASSAY_D3D12_NAMESPACE
