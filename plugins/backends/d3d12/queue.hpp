// An open adapter: its work, recorded until someone waits for it, and its errors.
#pragma once

#include <string_view>

#include "common/descriptor.hpp"
#include "runtime.hpp"

namespace assay::d3d12::ASSAY_D3D12_NAMESPACE {

class Queue {
 public:
  explicit Queue(const Adapter& adapter);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  const Limits& limits() const { return limits_; }
  ID3D12Device& device() const { return *device_; }
  ID3D12CommandQueue& handle() const { return *queue_; }
  /// For a buffer or a kernel: unlike its address, it is never used again.
  uint64_t next_serial() { return ++serials_; }

  /// Throws unless a call succeeded: Unsupported for a lack of memory, and else Failed.
  void check(HRESULT result, std::string_view doing);
  [[noreturn]] static void fail_lost(std::string_view doing);

  /// Where to record.
  ID3D12GraphicsCommandList& commands();
  /// Counts from 1, and changes with each submission, which resets all that a list has set.
  uint64_t submission() const { return submitted_ + 1; }

  /// Submits what is recorded, and waits for it.
  void finish();
  /// For a destructor, as Direct3D keeps nothing alive for the work that uses it.
  void finish_or_lose() noexcept;

 private:
  void wait();

  Limits limits_;
  Descriptor event_;
  Owner<ID3D12Device> device_;
  Owner<ID3D12CommandQueue> queue_;
  Owner<ID3D12CommandAllocator> allocator_;
  Owner<ID3D12GraphicsCommandList> list_;
  Owner<ID3D12Fence> fence_;
  Owner<ID3D12Fence> probe_;
  uint64_t submitted_ = 0;
  uint64_t probes_ = 0;
  uint64_t serials_ = 0;
  bool is_recording_ = false;
};

}  // namespace assay::d3d12::ASSAY_D3D12_NAMESPACE
