#include "queue.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <assay/error.hpp>

namespace assay::d3d12::ASSAY_D3D12_NAMESPACE {

Queue::Queue(const Adapter& adapter)
    : limits_(adapter.limits), event_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "eventfd") {
  constexpr const char* doing = "opening the device";
  constexpr D3D12_COMMAND_LIST_TYPE type = D3D12_COMMAND_LIST_TYPE_COMPUTE;
  check(create_device(adapter, ASSAY_D3D12_INTO(device_)), doing);
  const D3D12_COMMAND_QUEUE_DESC queue{type, 0, D3D12_COMMAND_QUEUE_FLAG_NONE, 0};
  check(device_->CreateCommandQueue(&queue, ASSAY_D3D12_INTO(queue_)), doing);
  check(device_->CreateCommandAllocator(type, ASSAY_D3D12_INTO(allocator_)), doing);
  check(device_->CreateCommandList(0, type, allocator_.get(), nullptr, ASSAY_D3D12_INTO(list_)),
        doing);
  check(list_->Close(), doing);
  check(device_->CreateFence(0, D3D12_FENCE_FLAG_NONE, ASSAY_D3D12_INTO(fence_)), doing);
  check(device_->CreateFence(0, D3D12_FENCE_FLAG_NONE, ASSAY_D3D12_INTO(probe_)), doing);
}

void Queue::fail_lost(std::string_view doing) {
  device_is_lost = true;
  throw Failed(fmt::format(
      "{}: the device was lost, by a fault, a kernel that outran the driver's watchdog or a lack "
      "of memory; the system's log may say which",
      doing));
}

void Queue::check(HRESULT result, std::string_view doing) {
  if (device_is_lost) fail_lost(doing);
  if (SUCCEEDED(result)) return;
  if (device_ && FAILED(device_->GetDeviceRemovedReason())) fail_lost(doing);
  if (result == E_OUTOFMEMORY) {
    throw Unsupported(fmt::format("{}: the device is out of memory; try a smaller problem", doing));
  }
  throw Failed(fmt::format("{}: Direct3D returned {}{:#010x}", doing,
                           result == E_INVALIDARG ? "E_INVALIDARG, " : "",
                           static_cast<uint32_t>(result)));
}

ID3D12GraphicsCommandList& Queue::commands() {
  if (!is_recording_) {
    constexpr const char* doing = "recording work";
    if (device_is_lost) fail_lost(doing);
    check(allocator_->Reset(), doing);
    check(list_->Reset(allocator_.get(), nullptr), doing);
    is_recording_ = true;
  }
  return *list_;
}

void Queue::finish() {
  constexpr const char* doing = "submitting work";
  if (device_is_lost) fail_lost(doing);
  if (!is_recording_) return;
  is_recording_ = false;
  ++submitted_;
  // A list that fails to close can never be reset.
  if (FAILED(list_->Close())) fail_lost(doing);
  ID3D12CommandList* list = list_.get();
  queue_->ExecuteCommandLists(1, &list);
  if (FAILED(queue_->Signal(fence_.get(), submitted_))) fail_lost(doing);
  wait();
}

/// When a device is lost, WSL completes every fence. vkd3d completes none and keeps quiet, so the
/// only sign is that a later submission fails.
void Queue::wait() {
  constexpr const char* doing = "waiting for the device";
  constexpr int patience_ms = 250;
  const auto event = reinterpret_cast<HANDLE>(static_cast<intptr_t>(event_.get()));
  if (FAILED(fence_->SetEventOnCompletion(submitted_, event))) fail_lost(doing);
  while (fence_->GetCompletedValue() < submitted_) {
    pollfd signalled{event_.get(), POLLIN, 0};
    if (poll(&signalled, 1, patience_ms) == 0 && FAILED(queue_->Signal(probe_.get(), ++probes_)))
      fail_lost(doing);
    eventfd_t count = 0;
    eventfd_read(event_.get(), &count);
  }
  if (FAILED(device_->GetDeviceRemovedReason())) fail_lost(doing);
}

void Queue::finish_or_lose() noexcept {
  try {
    finish();
  } catch (const std::exception&) {
    device_is_lost = true;  // The next call reports it.
  }
}

}  // namespace assay::d3d12::ASSAY_D3D12_NAMESPACE
