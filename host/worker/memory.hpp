// A case's memory: whether it fits, and the most that it used.
#pragma once

#include <optional>
#include <vector>

#include <assay/tensor.hpp>

#include "host/abi/device.hpp"

namespace assay::host {

/// The bytes that the tensors take on the device. Throws Unsupported if it, or the host, has no
/// room for its share of them; or without `skip_unavailable`, Failed if it has but that is not
/// free.
uint64_t require_room(const OpenDevice& device, const std::vector<Tensor>& tensors,
                      bool skip_unavailable);

/// Watches from when it is made.
class MemoryWatch {
 public:
  explicit MemoryWatch(const OpenDevice& device);

  /// The process's largest resident size. Nothing where the system does not let it start afresh.
  std::optional<uint64_t> peak_host_bytes() const;
  /// What the host allocated, or more if the device has lost more, as to a library's own buffers.
  uint64_t peak_device_bytes(uint64_t allocated_bytes) const;

 private:
  const OpenDevice& device_;
  std::optional<uint64_t> free_before_;
  bool peak_was_reset_;
};

}  // namespace assay::host
