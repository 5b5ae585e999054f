#include "devices.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <unistd.h>

#include "common/files.hpp"
#include "cpu/limits.hpp"
#include "identity.hpp"

namespace assay::opencl {
namespace {

// Spelled here, as older headers lack it.
constexpr cl_int platform_not_found_khr = -1001;

template <class Answer>
Answer ask(cl_device_id device, cl_device_info question) {
  return info<Answer>(api().clGetDeviceInfo, device, question);
}

cl_platform_id platform_of(cl_device_id device) {
  return static_cast<cl_platform_id>(ask<void*>(device, CL_DEVICE_PLATFORM));
}

const char* kind_of(cl_device_id device) {
  const cl_device_type type = ask<cl_device_type>(device, CL_DEVICE_TYPE) & ~CL_DEVICE_TYPE_DEFAULT;
  // A simulator claims every type at once.
  return type == CL_DEVICE_TYPE_GPU ? "gpu" : type == CL_DEVICE_TYPE_CPU ? "cpu" : "other";
}

/// Empty where it is under /tmp.
std::string pocl_cache() {
  if (const auto own = environment("POCL_CACHE_DIR")) return *own;
  if (const auto all = environment("XDG_CACHE_HOME")) return *all + "/pocl";
  const auto home = environment("HOME");
  return home ? *home + "/.cache/pocl" : "";
}

/// Whether a folder, or else the nearest above it that exists, is closed to writing.
bool is_read_only(std::string folder) {
  if (!folder.starts_with('/')) return false;
  while (!folder.empty() && !exists(folder)) folder.erase(folder.rfind('/'));
  return access((folder + "/.").c_str(), W_OK) != 0;
}

bool is_pocl(cl_platform_id platform) {
  return find_info<std::string>(api().clGetPlatformInfo, platform, CL_PLATFORM_NAME) ==
         "Portable Computing Language";
}

std::string why_no_device(const std::vector<cl_platform_id>& platforms) {
  if (std::none_of(platforms.begin(), platforms.end(), is_pocl) || !is_read_only(pocl_cache())) {
    return "no OpenCL platform has a device; check its driver";
  }
  return fmt::format(
      "PoCL lists no device, as it cannot write its cache, {}; set {} to a folder that you can "
      "write",
      pocl_cache(), environment("POCL_CACHE_DIR") ? "POCL_CACHE_DIR" : "XDG_CACHE_HOME");
}

}  // namespace

std::vector<cl_device_id> all_devices() {
  cl_uint count = 0;
  const cl_int status = api().clGetPlatformIDs(0, nullptr, &count);
  if (status == platform_not_found_khr || (status == CL_SUCCESS && count == 0)) {
    throw Unavailable(
        "no OpenCL platform is installed; install the device's driver, or pocl-opencl-icd for the "
        "CPU");
  }
  check(status, "list the OpenCL platforms");
  std::vector<cl_platform_id> platforms(count);
  check(api().clGetPlatformIDs(count, platforms.data(), nullptr), "list the OpenCL platforms");

  std::vector<cl_device_id> devices;
  for (cl_platform_id platform : platforms) {
    // A driver that is installed without its hardware must not hide the others.
    if (api().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS ||
        count == 0) {
      continue;
    }
    devices.resize(devices.size() + count);
    check(api().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count,
                               &devices[devices.size() - count], nullptr),
          "list an OpenCL platform's devices");
  }
  if (devices.empty()) throw Unavailable(why_no_device(platforms));
  return devices;
}

Value facts_of(cl_device_id device) {
  const DeviceQuery query{api().clGetDeviceInfo, device};
  Value facts = Value::Map{
      {"name", ask<std::string>(device, CL_DEVICE_NAME)},
      {"kind", kind_of(device)},
      {"vendor", ask<std::string>(device, CL_DEVICE_VENDOR)},
      {"driver", ask<std::string>(device, CL_DRIVER_VERSION)},
      {"platform",
       info<std::string>(api().clGetPlatformInfo, platform_of(device), CL_PLATFORM_NAME)},
      {"opencl_version", ask<std::string>(device, CL_DEVICE_VERSION)},
      {"memory_bytes", ask<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE)},
      {"max_buffer_bytes", ask<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE)},
      {"alignment", std::max(ask<cl_uint>(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, 64U)},
      {"compute_units", ask<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)},
      {"max_block_threads", ask<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)},
      {"shared_bytes", ask<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE)},
      {"vector_bytes", 4 * std::max(ask<cl_uint>(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT), 1U)},
      {"f16", query.has_extension("cl_khr_fp16")},
      {"f64", query.has_extension("cl_khr_fp64")}};
  // OpenCL does not say which cache this is, and GPU drivers give the first level.
  const auto cache_bytes = ask<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  if (facts["kind"] == "cpu" && cache_bytes != 0) facts.set("cache_bytes", cache_bytes);
  const Value identity = identity_of(query);
  for (const auto& [name, fact] : identity.map()) facts.set(name, fact);
  return facts;
}

std::vector<Field> fact_fields() {
  return {
      text_field("platform", "The OpenCL platform that drives it"),
      text_field("opencl_version", "The version of OpenCL that it supports"),
      text_field("compiler_target", "What AMD's driver compiles kernels for"),
      integer_field("max_block_threads", "The most work-items in a work-group"),
      integer_field("shared_bytes", "The local memory of a work-group").unit("bytes"),
      integer_field("vector_bytes", "The width of a work-item's own vectors of f32").unit("bytes"),
      bool_field("f16", "Whether it has f16 arithmetic"),
      bool_field("f64", "Whether it has f64 arithmetic")};
}

Session open_session(uint32_t index) {
  const std::vector<cl_device_id> devices = all_devices();
  if (index >= devices.size()) {
    throw Unavailable(
        fmt::format("there is no OpenCL device {}; the last is {}", index, devices.size() - 1));
  }
  cl_device_id device = devices[index];
  const std::array<cl_context_properties, 3> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform_of(device)), 0};
  OwnedContext context(create("open the device", api().clCreateContext, properties.data(), 1,
                              &device, nullptr, nullptr));
  OwnedQueue queue(create("make a queue", api().clCreateCommandQueue, context.get(), device,
                          CL_QUEUE_PROFILING_ENABLE));
  Value facts = facts_of(device);
  uint64_t room = facts["memory_bytes"].count();
  if (facts["kind"] == "cpu") room = std::min(room, cpu::Limits().spare_bytes().value_or(room));
  return {device, std::move(facts), std::move(context), std::move(queue), room};
}

}  // namespace assay::opencl
