// A vector add timed the plainest way that CUPTI allows, with none of the cuda backend's code:
// launch it many times, and read each launch's record at the end.
#pragma once

#include <cuda.h>
#include <cupti_activity.h>
#include <nvrtc.h>

#include <assay/library.hpp>

#include "cuda/toolkit.hpp"

namespace assay::test {

inline constexpr const char* add_source = R"(
extern "C" __global__ void add(const float4* a, const float4* b, float4* c, int n) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at >= n / 4) return;
  const float4 x = a[at], y = b[at];
  c[at] = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
}
extern "C" __global__ void fill(float4* to, int n) {
  const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  const float x = (at * 2654435761u >> 8) / 8388608.0f - 1;
  if (at < n / 4) to[at] = make_float4(x, -0.7f * x, 0.3f * x, x * x);
}
extern "C" __global__ void evict(float4* lines, int n) {
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  if (at < n / 4 && lines[at].x + lines[at].w == 99) lines->x = 0;
})";

class PlainTrace {
 public:
  PlainTrace() {
    CUcontext context = nullptr;
    must(cuInit(0));
    must(cuDevicePrimaryCtxRetain(&context, 0));
    must(cuCtxSetCurrent(context));
    must(cuStreamCreate(&stream_, CU_STREAM_DEFAULT));
    const std::string code = compiled();
    for (const auto& [name, function] :
         {std::pair{"add", &add_}, {"fill", &fill_}, {"evict", &evict_}}) {
      CUmodule module = nullptr;
      must(cuModuleLoadData(&module, code.c_str()));
      must(cuModuleGetFunction(function, module, name));
    }
    const auto ignore = [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {};
    CUpti_SubscriberHandle subscriber = nullptr;
    must(cuptiSubscribe(&subscriber, ignore, nullptr));
    must(cuptiActivityRegisterCallbacks(lend, receive));
    must(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
  }

  std::vector<double> times_ns(int n, bool cold) {
    constexpr size_t launches = 300;
    const int lines_n = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);  // Floats: four caches.
    const CUdeviceptr a = filled(n), b = filled(n), c = filled(n), lines = filled(lines_n);
    for (size_t count = 0; count < launches; ++count) {
      if (cold) launch(evict_, lines_n, lines);
      launch(add_, n, a, b, c);
      must(cuCtxSynchronize());
    }
    must(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    for (const CUdeviceptr each : {a, b, c, lines}) must(cuMemFree(each));
    if (recorded_ns.size() != launches) throw Failed("the plain trace lost records");
    return std::exchange(recorded_ns, {});
  }

 private:
  static void must(int result) {
    if (result != 0)
      throw Failed("a call of the plain trace gave the error " + std::to_string(result));
  }

  int attribute(CUdevice_attribute which) const {
    int value = 0;
    must(cuDeviceGetAttribute(&value, which, 0));
    return value;
  }

  std::string compiled() const {
    const std::string target =
        "-arch=sm_" + std::to_string(10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                                     attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
    const char* flag = target.c_str();
    nvrtcProgram program = nullptr;
    size_t bytes = 0;
    must(nvrtcCreateProgram(&program, add_source, "add.cu", 0, nullptr, nullptr));
    must(nvrtcCompileProgram(program, 1, &flag));
    must(nvrtcGetCUBINSize(program, &bytes));
    std::string code(bytes, '\0');
    must(nvrtcGetCUBIN(program, code.data()));
    return code;
  }

  CUdeviceptr filled(int n) const {
    CUdeviceptr address = 0;
    must(cuMemAlloc(&address, sizeof(float) * n));
    launch(fill_, n, address);
    return address;
  }

  template <class... Addresses>
  void launch(CUfunction function, int n, Addresses... addresses) const {
    std::vector<void*> arguments{&addresses..., &n};
    must(cuLaunchKernel(function, (n + 1023) / 1024, 1, 1, 256, 1, 1, 0, stream_, arguments.data(),
                        nullptr));
  }

  static void lend(uint8_t** buffer, size_t* bytes, size_t* most_records) {
    *buffer = static_cast<uint8_t*>(std::malloc(*bytes = 4 << 20));
    *most_records = 0;
  }
  static void receive(CUcontext /*context*/, uint32_t /*stream*/, uint8_t* buffer, size_t /*bytes*/,
                      size_t filled) {
    static const auto next =
        open("libcupti.so.")
            .require<decltype(&cuptiActivityGetNextRecord)>("cuptiActivityGetNextRecord");
    for (CUpti_Activity* record = nullptr; next(buffer, filled, &record) == CUPTI_SUCCESS;) {
      const auto& kernel = *reinterpret_cast<CUpti_ActivityKernel9*>(record);
      if (std::string_view(kernel.name) == "add")
        recorded_ns.push_back(static_cast<double>(kernel.end - kernel.start));
    }
    std::free(buffer);
  }

  static Library open(const std::string& stem) {
    return {cuda::toolkit_files({stem + std::to_string(CUDA_VERSION / 1000)}), "set CUDA_HOME"};
  }

  static inline std::vector<double> recorded_ns;
  CUstream stream_ = nullptr;
  CUfunction add_ = nullptr, fill_ = nullptr, evict_ = nullptr;

  Library driver{{"libcuda.so.1"}, "install NVIDIA's driver"};
  Library cupti = open("libcupti.so.");
  Library nvrtc = open("libnvrtc.so.");
  ASSAY_IMPORT(driver, cuInit);
  ASSAY_IMPORT(driver, cuDeviceGetAttribute);
  ASSAY_IMPORT(driver, cuDevicePrimaryCtxRetain);
  ASSAY_IMPORT(driver, cuCtxSetCurrent);
  ASSAY_IMPORT(driver, cuCtxSynchronize);
  ASSAY_IMPORT(driver, cuStreamCreate);
  ASSAY_IMPORT(driver, cuModuleLoadData);
  ASSAY_IMPORT(driver, cuModuleGetFunction);
  ASSAY_IMPORT(driver, cuMemAlloc);
  ASSAY_IMPORT(driver, cuMemFree);
  ASSAY_IMPORT(driver, cuLaunchKernel);
  ASSAY_IMPORT(cupti, cuptiSubscribe);
  ASSAY_IMPORT(cupti, cuptiActivityRegisterCallbacks);
  ASSAY_IMPORT(cupti, cuptiActivityEnable);
  ASSAY_IMPORT(cupti, cuptiActivityFlushAll);
  ASSAY_IMPORT(nvrtc, nvrtcCreateProgram);
  ASSAY_IMPORT(nvrtc, nvrtcCompileProgram);
  ASSAY_IMPORT(nvrtc, nvrtcGetCUBINSize);
  ASSAY_IMPORT(nvrtc, nvrtcGetCUBIN);
};

}  // namespace assay::test
