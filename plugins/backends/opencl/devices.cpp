#include "devices.hpp"

#include <array>
#include <cstdio>

namespace assay::opencl {
namespace {

// Extensions' numbers are spelled here, as older headers lack them.
constexpr cl_int platform_not_found_khr = -1001;
constexpr cl_device_info device_uuid_khr = 0x106A;
constexpr cl_device_info device_pci_bus_info_khr = 0x410F;

template <class Answer>
Answer ask(cl_device_id device, cl_device_info question) {
  return info<Answer>(api().clGetDeviceInfo, device, question);
}

cl_platform_id platform_of(cl_device_id device) {
  return static_cast<cl_platform_id>(ask<void*>(device, CL_DEVICE_PLATFORM));
}

bool has_extension(cl_device_id device, const std::string& name) {
  const std::string all = " " + ask<std::string>(device, CL_DEVICE_EXTENSIONS) + " ";
  return all.find(" " + name + " ") != std::string::npos;
}

void add_uuid(cl_device_id device, Value& facts) {
  if (!has_extension(device, "cl_khr_device_uuid")) return;
  using Uuid = std::array<uint8_t, 16>;
  const Uuid uuid =
      find_info<Uuid>(api().clGetDeviceInfo, device, device_uuid_khr).value_or(Uuid{});
  if (uuid == Uuid{}) return;
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (size_t i = 0; i < uuid.size(); ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += {digits[uuid[i] >> 4U], digits[uuid[i] & 0xfU]};
  }
  facts.set("uuid", text);
}

void add_pci(cl_device_id device, Value& facts) {
  if (!has_extension(device, "cl_khr_pci_bus_info")) return;
  struct Address {
    cl_uint domain, bus, slot, function;
  };
  const auto at = find_info<Address>(api().clGetDeviceInfo, device, device_pci_bus_info_khr);
  if (!at) return;
  std::array<char, 40> text{};
  std::snprintf(text.data(), text.size(), "%04x:%02x:%02x.%x", at->domain, at->bus, at->slot,
                at->function);
  facts.set("pci", text.data());
}

const char* kind_of(cl_device_id device) {
  const cl_device_type type = ask<cl_device_type>(device, CL_DEVICE_TYPE) & ~CL_DEVICE_TYPE_DEFAULT;
  // A simulator claims every type at once.
  return type == CL_DEVICE_TYPE_GPU ? "gpu" : type == CL_DEVICE_TYPE_CPU ? "cpu" : "other";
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
  if (devices.empty()) throw Unavailable("no OpenCL platform has a device; check its driver");
  return devices;
}

Value facts_of(cl_device_id device) {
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
      {"f16", has_extension(device, "cl_khr_fp16")},
      {"f64", has_extension(device, "cl_khr_fp64")}};
  // OpenCL does not say which cache this is, and GPU drivers give the first level.
  const auto cache_bytes = ask<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  if (facts["kind"] == "cpu" && cache_bytes != 0) facts.set("cache_bytes", cache_bytes);
  add_uuid(device, facts);
  add_pci(device, facts);
  return facts;
}

std::vector<Field> fact_fields() {
  return {
      text_field("platform", "The OpenCL platform that drives it"),
      text_field("opencl_version", "The version of OpenCL that it supports"),
      integer_field("max_block_threads", "The most work-items in a work-group"),
      integer_field("shared_bytes", "The local memory of a work-group").unit("bytes"),
      integer_field("vector_bytes", "The width of a work-item's own vectors of f32").unit("bytes"),
      bool_field("f16", "Whether it has f16 arithmetic"),
      bool_field("f64", "Whether it has f64 arithmetic")};
}

Session open_session(uint32_t index) {
  const std::vector<cl_device_id> devices = all_devices();
  if (index >= devices.size()) {
    throw Unavailable("there is no OpenCL device " + std::to_string(index) + "; the last is " +
                      std::to_string(devices.size() - 1));
  }
  cl_device_id device = devices[index];
  const std::array<cl_context_properties, 3> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform_of(device)), 0};
  OwnedContext context(create("open the device", api().clCreateContext, properties.data(), 1,
                              &device, nullptr, nullptr));
  OwnedQueue queue(create("make a queue", api().clCreateCommandQueue, context.get(), device,
                          CL_QUEUE_PROFILING_ENABLE));
  return {device, facts_of(device), std::move(context), std::move(queue)};
}

}  // namespace assay::opencl
