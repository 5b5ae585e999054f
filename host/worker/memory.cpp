#include "host/worker/memory.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "common/text.hpp"
#include "host/system/platform.hpp"
#include "host/system/record.hpp"
#include "host/verify/guarded_tensor.hpp"

namespace assay::host {
namespace {

std::string exact_bytes(uint64_t bytes) {
  return fmt::format("{} bytes ({})", bytes, bytes_text(bytes));
}

}  // namespace

uint64_t require_room(const OpenDevice& device, const std::vector<Tensor>& tensors,
                      bool skip_unavailable) {
  const Facts facts(device.facts());
  const uint64_t most_bytes = facts.max_buffer_bytes().value_or(UINT64_MAX);
  uint64_t on_device = 0;
  uint64_t on_host = 0;
  for (const Tensor& tensor : tensors) {
    if (tensor.place == ASSAY_PLACE_PEER) continue;
    const bool is_on_device = tensor.place == ASSAY_PLACE_DEVICE || device.is_cpu();
    const uint64_t bytes = GuardedTensor::bytes_needed(device, tensor);
    if (is_on_device && bytes > most_bytes) {
      throw Unsupported(fmt::format("{} needs {}, and a buffer on this device holds at most {}",
                                    tensor.name, exact_bytes(bytes), exact_bytes(most_bytes)));
    }
    uint64_t& total = is_on_device ? on_device : on_host;
    if (__builtin_add_overflow(total, bytes, &total)) total = UINT64_MAX;
  }

  const auto require = [&](uint64_t needed, const char* where, std::optional<uint64_t> free,
                           std::optional<uint64_t> all) {
    const uint64_t room = free.value_or(all.value_or(UINT64_MAX));
    if (needed <= room) return;
    const std::string lack = fmt::format("it needs {}, and the {} has {} {}", exact_bytes(needed),
                                         where, exact_bytes(room), free ? "free" : "in all");
    if (!skip_unavailable && needed <= all.value_or(0))
      throw Failed(lack + "; end what holds the rest");
    throw Unsupported(lack);
  };
  require(on_device, "device", device.free_bytes(), facts.memory_bytes());
  if (on_host > 0) require(on_host, "host", available_memory_bytes(), total_memory_bytes());
  return on_device;
}

MemoryWatch::MemoryWatch(const OpenDevice& device)
    : device_(device),
      // A CPU's free memory is the whole machine's, and moves with every other process.
      free_before_(device.is_cpu() ? std::nullopt : device.free_bytes()),
      peak_was_reset_(reset_peak_memory()) {}

std::optional<uint64_t> MemoryWatch::peak_host_bytes() const {
  return peak_was_reset_ ? peak_memory_bytes() : std::nullopt;
}

uint64_t MemoryWatch::peak_device_bytes(uint64_t allocated_bytes) const {
  if (!free_before_) return allocated_bytes;
  const uint64_t free_now = std::min(*free_before_, device_.free_bytes().value_or(UINT64_MAX));
  return std::max(allocated_bytes, *free_before_ - free_now);
}

}  // namespace assay::host
