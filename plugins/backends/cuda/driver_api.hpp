// The calls of NVIDIA's driver that the backend uses, and their errors.
#pragma once

#include <string>

#include <cuda.h>

#include <assay/library.hpp>

namespace assay::cuda {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments form a declaration.
#define ASSAY_IMPORT_AS(name, function) \
  decltype(&::function) name = library.require<decltype(&::function)>(ASSAY_QUOTE(function))
// NOLINTEND(bugprone-macro-parentheses)

struct DriverApi {
  Library library{{"libcuda.so.1"}, "install NVIDIA's driver"};
  ASSAY_IMPORT(library, cuInit);
  ASSAY_IMPORT(library, cuDriverGetVersion);
  ASSAY_IMPORT(library, cuGetErrorName);
  ASSAY_IMPORT(library, cuGetErrorString);
  ASSAY_IMPORT(library, cuDeviceGet);
  ASSAY_IMPORT(library, cuDeviceGetCount);
  ASSAY_IMPORT(library, cuDevicePrimaryCtxRetain);
  ASSAY_IMPORT(library, cuCtxSetCurrent);
  ASSAY_IMPORT(library, cuCtxEnablePeerAccess);
  ASSAY_IMPORT(library, cuCtxResetPersistingL2Cache);
  ASSAY_IMPORT(library, cuMemAlloc);
  ASSAY_IMPORT(library, cuMemFree);
  ASSAY_IMPORT(library, cuMemHostAlloc);
  ASSAY_IMPORT(library, cuMemFreeHost);
  ASSAY_IMPORT(library, cuMemcpyAsync);
  ASSAY_IMPORT(library, cuStreamCreate);
  ASSAY_IMPORT(library, cuStreamDestroy);
  ASSAY_IMPORT(library, cuEventCreate);
  ASSAY_IMPORT(library, cuEventDestroy);
  ASSAY_IMPORT(library, cuGraphInstantiateWithFlags);
  ASSAY_IMPORT(library, cuGraphExecDestroy);
  ASSAY_IMPORT(library, cuModuleLoadData);
  ASSAY_IMPORT(library, cuModuleUnload);
  ASSAY_IMPORT(library, cuFuncSetAttribute);
  // These two go by the names that drivers for CUDA 12 and 13 all have, whichever header this is.
  decltype(&::cuDeviceGetUuid) get_uuid = library.require<decltype(get_uuid)>("cuDeviceGetUuid_v2");
  decltype(&::cuEventElapsedTime) get_elapsed_time =
      library.require<decltype(get_elapsed_time)>("cuEventElapsedTime");

  // The rest is for gpu::VendorDriver.
  ASSAY_IMPORT_AS(can_access_peer, cuDeviceCanAccessPeer);
  ASSAY_IMPORT_AS(get_attribute, cuDeviceGetAttribute);
  ASSAY_IMPORT_AS(get_name, cuDeviceGetName);
  ASSAY_IMPORT_AS(get_pci_address, cuDeviceGetPCIBusId);
  ASSAY_IMPORT_AS(get_total_memory, cuDeviceTotalMem);
  ASSAY_IMPORT_AS(synchronise, cuCtxSynchronize);
  ASSAY_IMPORT_AS(get_memory_info, cuMemGetInfo);
  ASSAY_IMPORT_AS(record_event, cuEventRecord);
  ASSAY_IMPORT_AS(wait_for_event, cuEventSynchronize);
  ASSAY_IMPORT_AS(begin_capture, cuStreamBeginCapture);
  ASSAY_IMPORT_AS(end_capture, cuStreamEndCapture);
  ASSAY_IMPORT_AS(get_graph_nodes, cuGraphGetNodes);
  ASSAY_IMPORT_AS(launch_graph, cuGraphLaunch);
  ASSAY_IMPORT_AS(destroy_graph, cuGraphDestroy);
  ASSAY_IMPORT_AS(get_function, cuModuleGetFunction);
  ASSAY_IMPORT_AS(get_function_attribute, cuFuncGetAttribute);
  ASSAY_IMPORT_AS(launch_kernel, cuLaunchKernel);

  using Result = CUresult;
  using Attribute = CUdevice_attribute;
  using Stream = CUstream;
  using Event = CUevent;
  using Graph = CUgraph;
  using GraphExec = CUgraphExec;
  using Module = CUmodule;
  using Function = CUfunction;
  static constexpr auto capture_this_thread = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
  static constexpr auto function_block_threads = CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
  static constexpr auto function_shared_bytes = CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;

  CUdevice device_at(uint32_t index) const;
  /// Throws Unavailable for an error that installing something would mend, and else Failed.
  void check(CUresult result, const char* doing) const;
  std::string explain(CUresult result) const;
};

#undef ASSAY_IMPORT_AS

}  // namespace assay::cuda
