// Memory on the device and on the host, and copies between the two.
#pragma once

#include <map>
#include <memory>

#include <assay/backend.hpp>

#include "api.hpp"

namespace assay::opencl {

class DeviceBuffer : public Buffer {
 public:
  /// It counts itself in `used_bytes` while it lives. Throws Unsupported past the device's limits.
  DeviceBuffer(const Session& session, uint64_t bytes, uint64_t& used_bytes);
  ~DeviceBuffer() override { used_bytes_ -= bytes_; }

  cl_mem memory() const { return memory_.get(); }
  /// The same, for a copy. Throws Failed unless all of that range lies within the buffer.
  cl_mem memory_for(uint64_t offset_bytes, uint64_t bytes) const;
  /// A kernel's argument has no offset, so a part is a sub-buffer. It is kept for the next launch.
  cl_mem part(uint64_t offset_bytes, uint64_t bytes);

 private:
  uint64_t bytes_;
  uint64_t& used_bytes_;
  OwnedMemory memory_;
  std::map<std::pair<uint64_t, uint64_t>, OwnedMemory> parts_;
};

/// Pageable memory is the heap's. OpenCL has no word for pinned memory, but drivers pin a buffer
/// made with CL_MEM_ALLOC_HOST_PTR, and know its address while it stays mapped.
class HostBuffer : public Buffer {
 public:
  HostBuffer(const Session& session, uint64_t bytes, bool pinned);
  ~HostBuffer() override;

  /// Throws Failed unless all of it lies within the buffer.
  std::byte* part(uint64_t offset_bytes, uint64_t bytes) const;

 private:
  cl_command_queue queue_;
  uint64_t bytes_;
  std::unique_ptr<std::byte[]> heap_;
  OwnedMemory mapped_;
  std::byte* address_;
};

/// Throws Unsupported if it is the host's memory.
DeviceBuffer& on_device(Buffer& buffer);

void enqueue_copy(const Session& session, Buffer& to, uint64_t to_offset_bytes, Buffer& from,
                  uint64_t from_offset_bytes, uint64_t bytes);

}  // namespace assay::opencl
