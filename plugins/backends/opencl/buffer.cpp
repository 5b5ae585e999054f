#include "buffer.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "common/text.hpp"

namespace assay::opencl {
namespace {

void require_one_buffer(const Session& session, uint64_t bytes) {
  const uint64_t most = session.facts["max_buffer_bytes"].count();
  if (bytes > most) {
    throw Unsupported(fmt::format(
        "a buffer of {} is needed, and the device's largest is {}; make the problem smaller",
        bytes_text(bytes), bytes_text(most)));
  }
}

void require_within(uint64_t whole_bytes, uint64_t offset_bytes, uint64_t bytes) {
  if (offset_bytes <= whole_bytes && bytes <= whole_bytes - offset_bytes) return;
  throw Failed(
      fmt::format("{} bytes at {} lie outside a buffer of {}", bytes, offset_bytes, whole_bytes));
}

}  // namespace

DeviceBuffer::DeviceBuffer(const Session& session, uint64_t bytes, uint64_t& used_bytes)
    : bytes_(std::max<uint64_t>(bytes, 1)), used_bytes_(used_bytes) {
  require_one_buffer(session, bytes_);
  // Some drivers would page buffers in and out instead, and the time would be the bus's.
  const uint64_t total = session.room_bytes;
  if (used_bytes + bytes_ > total) {
    throw Unsupported(
        fmt::format("out of memory: {} more is needed, and {} of the device's {} is free; make the "
                    "problem smaller",
                    bytes_text(bytes_), bytes_text(total - used_bytes), bytes_text(total)));
  }
  const std::string doing = "allocate " + bytes_text(bytes_) + " on the device";
  memory_.reset(create(doing.c_str(), api().clCreateBuffer, session.context.get(),
                       CL_MEM_READ_WRITE, bytes_, nullptr));
  // Drivers allocate at first use. That must be now, or a launch would fail in its place.
  const cl_uchar zero = 0;
  check(api().clEnqueueWriteBuffer(session.queue.get(), memory(), CL_TRUE, 0, 1, &zero, 0, nullptr,
                                   nullptr),
        doing.c_str());
  used_bytes += bytes_;
}

cl_mem DeviceBuffer::memory_for(uint64_t offset_bytes, uint64_t bytes) const {
  require_within(bytes_, offset_bytes, bytes);  // A driver may let their sum wrap around.
  return memory();
}

cl_mem DeviceBuffer::part(uint64_t offset_bytes, uint64_t bytes) {
  if (offset_bytes == 0) return memory();
  OwnedMemory& found = parts_[{offset_bytes, bytes}];
  if (found == nullptr) {
    const cl_buffer_region region{offset_bytes, bytes};
    found.reset(create("pass part of a buffer to a kernel", api().clCreateSubBuffer, memory(), 0,
                       CL_BUFFER_CREATE_TYPE_REGION, &region));
  }
  return found.get();
}

HostBuffer::HostBuffer(const Session& session, uint64_t bytes, bool pinned)
    : queue_(session.queue.get()), bytes_(bytes) {
  bytes = std::max<uint64_t>(bytes, 1);
  if (!pinned) {
    heap_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
    address_ = heap_.get();
    return;
  }
  require_one_buffer(session, bytes);
  const std::string doing = "pin " + bytes_text(bytes) + " of host memory";
  mapped_.reset(create(doing.c_str(), api().clCreateBuffer, session.context.get(),
                       CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr));
  address_ = static_cast<std::byte*>(create(doing.c_str(), api().clEnqueueMapBuffer, queue_,
                                            mapped_.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                            bytes, 0, nullptr, nullptr));
}

HostBuffer::~HostBuffer() {
  if (mapped_) api().clEnqueueUnmapMemObject(queue_, mapped_.get(), address_, 0, nullptr, nullptr);
  api().clFinish(queue_);  // A copy may still be using the address.
}

std::byte* HostBuffer::part(uint64_t offset_bytes, uint64_t bytes) const {
  require_within(bytes_, offset_bytes, bytes);
  return address_ + offset_bytes;
}

DeviceBuffer& on_device(Buffer& buffer) {
  if (auto* found = dynamic_cast<DeviceBuffer*>(&buffer)) return *found;
  throw Unsupported("an OpenCL device reaches host memory only by a copy to or from its own");
}

void enqueue_copy(const Session& session, Buffer& to, uint64_t to_offset_bytes, Buffer& from,
                  uint64_t from_offset_bytes, uint64_t bytes) {
  if (bytes == 0) return;
  cl_command_queue queue = session.queue.get();
  if (const auto* source = dynamic_cast<HostBuffer*>(&from)) {
    check(api().clEnqueueWriteBuffer(queue, on_device(to).memory_for(to_offset_bytes, bytes),
                                     CL_FALSE, to_offset_bytes, bytes,
                                     source->part(from_offset_bytes, bytes), 0, nullptr, nullptr),
          "copy to the device");
  } else if (const auto* target = dynamic_cast<HostBuffer*>(&to)) {
    check(api().clEnqueueReadBuffer(queue, on_device(from).memory_for(from_offset_bytes, bytes),
                                    CL_FALSE, from_offset_bytes, bytes,
                                    target->part(to_offset_bytes, bytes), 0, nullptr, nullptr),
          "copy from the device");
  } else {
    check(api().clEnqueueCopyBuffer(queue, on_device(from).memory_for(from_offset_bytes, bytes),
                                    on_device(to).memory_for(to_offset_bytes, bytes),
                                    from_offset_bytes, to_offset_bytes, bytes, 0, nullptr, nullptr),
          "copy on the device");
  }
}

}  // namespace assay::opencl
