#include "host/worker/memory.hpp"

#include <algorithm>

#include <fcntl.h>
#include <fmt/core.h>

#include <assay/text.hpp>

#include "host/system/files.hpp"
#include "host/verify/guarded_tensor.hpp"

namespace assay::host {
namespace {

std::string exact_bytes(uint64_t bytes) {
  return fmt::format("{} bytes ({})", bytes, bytes_text(bytes));
}

bool reset_peak() {
  try {
    const Descriptor file(open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC), "clear_refs");
    write_all(file.get(), "5", "clear_refs");  // proc(5): the peak becomes the present size.
    return true;
  } catch (const Failed&) {
    return false;
  }
}

}  // namespace

uint64_t require_room(const OpenDevice& device, const std::vector<Tensor>& tensors) {
  const Value& facts = device.facts();
  uint64_t needed = 0;
  for (const Tensor& tensor : tensors) {
    if (tensor.place != ASSAY_PLACE_DEVICE && !device.is_cpu()) continue;
    const uint64_t bytes = GuardedTensor::bytes_needed(device, tensor);
    if (facts.has("max_buffer_bytes") && bytes > facts["max_buffer_bytes"].count()) {
      throw Unsupported(fmt::format("{} needs {}, and a buffer on this device holds at most {}",
                                    tensor.name, exact_bytes(bytes),
                                    exact_bytes(facts["max_buffer_bytes"].count())));
    }
    if (__builtin_add_overflow(needed, bytes, &needed)) needed = UINT64_MAX;
  }
  const auto free_bytes = device.free_bytes();
  const uint64_t room = free_bytes.value_or(facts["memory_bytes"].otherwise(UINT64_MAX).count());
  if (needed > room) {
    throw Unsupported(fmt::format("it needs {}, and the device has {} {}", exact_bytes(needed),
                                  exact_bytes(room), free_bytes ? "free" : "in all"));
  }
  return needed;
}

MemoryWatch::MemoryWatch(const OpenDevice& device)
    : device_(device),
      // A CPU's free memory is the whole machine's, and moves with every other process.
      free_before_(device.is_cpu() ? std::nullopt : device.free_bytes()),
      peak_was_reset_(reset_peak()) {}

std::optional<uint64_t> MemoryWatch::peak_host_bytes() const {
  constexpr std::string_view label = "VmHWM:";
  const std::string status = try_read_file("/proc/self/status").value_or("");
  const size_t at = status.find(label);
  if (!peak_was_reset_ || at == std::string::npos) return std::nullopt;
  return std::stoull(status.substr(at + label.size())) * 1024;
}

uint64_t MemoryWatch::peak_device_bytes(uint64_t allocated_bytes) const {
  if (!free_before_) return allocated_bytes;
  const uint64_t free_now = std::min(*free_before_, device_.free_bytes().value_or(UINT64_MAX));
  return std::max(allocated_bytes, *free_before_ - free_now);
}

}  // namespace assay::host
