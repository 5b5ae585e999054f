// wgpu-native, opened on first use, and owners for its objects.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include <wgpu.h>

#include <assay/library.hpp>

namespace assay::wgpu {

/// Throws Unavailable if it is missing, or lays its structs out unlike our headers.
Library open_library();

struct Api {
  Library library = open_library();
  ASSAY_IMPORT(library, wgpuAdapterGetInfo);
  ASSAY_IMPORT(library, wgpuAdapterGetLimits);
  ASSAY_IMPORT(library, wgpuAdapterHasFeature);
  ASSAY_IMPORT(library, wgpuAdapterInfoFreeMembers);
  ASSAY_IMPORT(library, wgpuAdapterRelease);
  ASSAY_IMPORT(library, wgpuAdapterRequestDevice);
  ASSAY_IMPORT(library, wgpuBindGroupLayoutRelease);
  ASSAY_IMPORT(library, wgpuBindGroupRelease);
  ASSAY_IMPORT(library, wgpuBufferGetConstMappedRange);
  ASSAY_IMPORT(library, wgpuBufferMapAsync);
  ASSAY_IMPORT(library, wgpuBufferRelease);
  ASSAY_IMPORT(library, wgpuBufferUnmap);
  ASSAY_IMPORT(library, wgpuCommandBufferRelease);
  ASSAY_IMPORT(library, wgpuCommandEncoderBeginComputePass);
  ASSAY_IMPORT(library, wgpuCommandEncoderCopyBufferToBuffer);
  ASSAY_IMPORT(library, wgpuCommandEncoderFinish);
  ASSAY_IMPORT(library, wgpuCommandEncoderRelease);
  ASSAY_IMPORT(library, wgpuCommandEncoderResolveQuerySet);
  ASSAY_IMPORT(library, wgpuComputePassEncoderDispatchWorkgroups);
  ASSAY_IMPORT(library, wgpuComputePassEncoderEnd);
  ASSAY_IMPORT(library, wgpuComputePassEncoderRelease);
  ASSAY_IMPORT(library, wgpuComputePassEncoderSetBindGroup);
  ASSAY_IMPORT(library, wgpuComputePassEncoderSetPipeline);
  ASSAY_IMPORT(library, wgpuComputePipelineRelease);
  ASSAY_IMPORT(library, wgpuCreateInstance);
  ASSAY_IMPORT(library, wgpuDeviceCreateBindGroup);
  ASSAY_IMPORT(library, wgpuDeviceCreateBindGroupLayout);
  ASSAY_IMPORT(library, wgpuDeviceCreateBuffer);
  ASSAY_IMPORT(library, wgpuDeviceCreateCommandEncoder);
  ASSAY_IMPORT(library, wgpuDeviceCreateComputePipeline);
  ASSAY_IMPORT(library, wgpuDeviceCreatePipelineLayout);
  ASSAY_IMPORT(library, wgpuDeviceCreateQuerySet);
  ASSAY_IMPORT(library, wgpuDeviceCreateShaderModule);
  ASSAY_IMPORT(library, wgpuDeviceGetQueue);
  ASSAY_IMPORT(library, wgpuDevicePoll);
  ASSAY_IMPORT(library, wgpuDeviceRelease);
  ASSAY_IMPORT(library, wgpuGetVersion);
  ASSAY_IMPORT(library, wgpuInstanceEnumerateAdapters);
  ASSAY_IMPORT(library, wgpuInstanceRelease);
  ASSAY_IMPORT(library, wgpuPipelineLayoutRelease);
  ASSAY_IMPORT(library, wgpuQuerySetRelease);
  ASSAY_IMPORT(library, wgpuQueueGetTimestampPeriod);
  ASSAY_IMPORT(library, wgpuQueueRelease);
  ASSAY_IMPORT(library, wgpuQueueSubmit);
  ASSAY_IMPORT(library, wgpuQueueWriteBuffer);
  ASSAY_IMPORT(library, wgpuShaderModuleRelease);
};

const Api& api();

/// Such as "27.0.4.0", from what wgpuGetVersion returns.
std::string version_text(uint32_t version);

/// Set once a device is lost. Releasing its objects would then abort, so all are left as they are.
inline bool device_is_lost = false;

template <auto Release>
struct Releaser {
  void operator()(auto* object) const {
    if (!device_is_lost) (api().*Release)(object);
  }
};
template <class Handle, auto Release>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

using OwnedAdapter = Owner<WGPUAdapter, &Api::wgpuAdapterRelease>;
using OwnedBindGroup = Owner<WGPUBindGroup, &Api::wgpuBindGroupRelease>;
using OwnedBindGroupLayout = Owner<WGPUBindGroupLayout, &Api::wgpuBindGroupLayoutRelease>;
using OwnedBuffer = Owner<WGPUBuffer, &Api::wgpuBufferRelease>;
using OwnedCommands = Owner<WGPUCommandBuffer, &Api::wgpuCommandBufferRelease>;
using OwnedDevice = Owner<WGPUDevice, &Api::wgpuDeviceRelease>;
using OwnedEncoder = Owner<WGPUCommandEncoder, &Api::wgpuCommandEncoderRelease>;
using OwnedInstance = Owner<WGPUInstance, &Api::wgpuInstanceRelease>;
using OwnedModule = Owner<WGPUShaderModule, &Api::wgpuShaderModuleRelease>;
using OwnedPass = Owner<WGPUComputePassEncoder, &Api::wgpuComputePassEncoderRelease>;
using OwnedPipeline = Owner<WGPUComputePipeline, &Api::wgpuComputePipelineRelease>;
using OwnedPipelineLayout = Owner<WGPUPipelineLayout, &Api::wgpuPipelineLayoutRelease>;
using OwnedQuerySet = Owner<WGPUQuerySet, &Api::wgpuQuerySetRelease>;
using OwnedQueue = Owner<WGPUQueue, &Api::wgpuQueueRelease>;

inline WGPUStringView view_of(std::string_view text) { return {text.data(), text.size()}; }

inline std::string text_of(WGPUStringView view) {
  if (view.data == nullptr) return {};
  return view.length == WGPU_STRLEN ? std::string(view.data) : std::string(view.data, view.length);
}

/// wgpu-native's own features share the numbering of WebGPU's.
inline WGPUFeatureName feature(WGPUNativeFeature native) {
  return static_cast<WGPUFeatureName>(native);
}

}  // namespace assay::wgpu
