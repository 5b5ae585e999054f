#include "kernel.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "buffer.hpp"
#include "common/text.hpp"

namespace assay::opencl {
namespace {

OwnedKernel kernel_of(cl_program program, const assay_source& source) {
  cl_int status = CL_SUCCESS;
  OwnedKernel kernel(api().clCreateKernel(program, source.entry, &status));
  if (status == CL_INVALID_KERNEL_NAME) {
    throw Failed(fmt::format("{} has no __kernel called \"{}\"", source.file, source.entry));
  }
  check(status, "load a kernel");
  return kernel;
}

bool is_local(const assay_argument& argument) {
  return argument.buffer == nullptr && argument.scalar == nullptr;
}

}  // namespace

CompiledKernel::CompiledKernel(const Session& session, const assay_source& source)
    : session_(session),
      entry_(source.entry),
      program_(build_program(session, source)),
      kernel_(kernel_of(program_.handle.get(), source)),
      parameter_count_(info<cl_uint>(api().clGetKernelInfo, kernel_.get(), CL_KERNEL_NUM_ARGS)),
      declared_shared_bytes_(info<cl_ulong>(api().clGetKernelWorkGroupInfo, kernel_.get(),
                                            session.device, CL_KERNEL_LOCAL_MEM_SIZE)),
      max_shared_bytes_(session.facts["shared_bytes"].count()) {}

void CompiledKernel::launch(const assay_launch& launch) {
  uint64_t shared_bytes = declared_shared_bytes_ + launch.shared_bytes;
  for (const auto* const* next = launch.arguments; next != nullptr && *next != nullptr; ++next) {
    // The sum must not wrap.
    if (is_local(**next)) shared_bytes += std::min((*next)->bytes, uint64_t{1} << 48U);
  }
  if (shared_bytes > max_shared_bytes_) {
    throw Unsupported(fmt::format("{} needs {} of local memory, and the device has {}", entry_,
                                  bytes_text(shared_bytes), bytes_text(max_shared_bytes_)));
  }
  set_arguments(launch);
  std::array<size_t, 3> items{};
  std::array<size_t, 3> block{};
  for (size_t axis = 0; axis < 3; ++axis) {
    block[axis] = launch.block[axis];
    // PoCL and NVIDIA's driver count the blocks of an axis in 32 bits.
    if (launch.grid[axis] == 0 || launch.grid[axis] >> 32U != 0 || block[axis] == 0) {
      throw Unsupported(fmt::format(
          "{} is launched with {} blocks of {} on an axis; each must be from 1 to 2^32 - 1", entry_,
          launch.grid[axis], block[axis]));
    }
    items[axis] = launch.grid[axis] * block[axis];
  }
  const cl_int status =
      api().clEnqueueNDRangeKernel(session_.queue.get(), kernel_.get(), 3, nullptr, items.data(),
                                   block.data(), 0, nullptr, nullptr);
  if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE) {
    refuse_block(launch);
  }
  if (status == CL_INVALID_GLOBAL_WORK_SIZE) {
    throw Unsupported("the grid of " + entry_ + " is larger than the device allows");
  }
  if (status != CL_SUCCESS) check(status, ("launch " + entry_).c_str());
}

void CompiledKernel::set_arguments(const assay_launch& launch) {
  cl_uint given = 0;
  while (launch.arguments != nullptr && launch.arguments[given] != nullptr) ++given;
  const bool dynamic = launch.shared_bytes != 0;
  if (given + (dynamic ? 1 : 0) != parameter_count_) {
    throw Failed(
        fmt::format("{} has {} parameters, and is given {} arguments{}; a __local pointer takes "
                    "\"local:BYTES\", or if it is last, the shared memory",
                    entry_, parameter_count_, given, dynamic ? " and local memory" : ""));
  }
  const auto set = [&](cl_uint index, size_t bytes, const void* value) {
    // The driver would take local memory of a pointer's size for a null buffer.
    const std::vector<bool>& locals = program_.signature.is_local;
    if (index < locals.size() && locals[index] != (value == nullptr)) {
      throw Failed(fmt::format("parameter {} of {} is {}", index + 1, entry_,
                               value == nullptr ? "no __local pointer, and is given local memory"
                                                : "a __local pointer; give it \"local:BYTES\""));
    }
    const cl_int status = api().clSetKernelArg(kernel_.get(), index, bytes, value);
    if (status == CL_SUCCESS) return;
    throw Failed(fmt::format("argument {} of {} does not fit its parameter's type: {}", index + 1,
                             entry_, error_name(status)));
  };
  for (cl_uint index = 0; index < given; ++index) {
    const assay_argument argument = whole(launch.arguments[index]);
    if (argument.buffer == nullptr) {
      set(index, argument.bytes, argument.scalar);
    } else {
      cl_mem part = on_device(*argument.buffer).part(argument.offset_bytes, argument.bytes);
      set(index, sizeof(cl_mem), &part);
    }
  }
  if (dynamic) set(given, launch.shared_bytes, nullptr);
}

void CompiledKernel::refuse_block(const assay_launch& launch) const {
  const auto most = info<size_t>(api().clGetKernelWorkGroupInfo, kernel_.get(), session_.device,
                                 CL_KERNEL_WORK_GROUP_SIZE);
  throw Unsupported(
      fmt::format("{} cannot run in blocks of {} x {} x {}: the device allows it at most {} "
                  "threads, in the shape that reqd_work_group_size asks for, if any",
                  entry_, launch.block[0], launch.block[1], launch.block[2], most));
}

}  // namespace assay::opencl
