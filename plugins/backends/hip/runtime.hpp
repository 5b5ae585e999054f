// The part of HIP's ABI that the backend uses, all of which is the same in ROCm 5, 6 and 7.
#pragma once

#include <string>

#include "cuda_family/compiler.hpp"

namespace assay::hip {

enum Status : int { success = 0, invalid_value = 1, out_of_memory = 2, peer_already_enabled = 704 };

enum DeviceAttribute : int {
  l2_bytes = 19,
  block_x = 26,  ///< y and z follow.
  grid_x = 29,
  block_threads = 56,
  multiprocessors = 63,
  shared_bytes = 74,
  warp_size = 87,
};

constexpr unsigned portable_mapped_coherent = 0x1U | 0x2U | 0x40000000U;
constexpr unsigned event_without_system_fence = 0x20000000U;  ///< Early ROCm 5 refuses it.
constexpr unsigned event_release_to_device = 0x40000000U;
constexpr int copy_by_addresses = 4;

Library open_runtime();

/// The hiprtc of the runtime's major version. Early ROCm 5 has it inside the runtime's library.
gpu::Compiler open_hiprtc(const Library& runtime);

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments form a declaration.
#define ASSAY_HIP_AS(name, symbol, ...) \
  int (*name)(__VA_ARGS__) = library.require<int (*)(__VA_ARGS__)>(#symbol)
#define ASSAY_HIP(symbol, ...) ASSAY_HIP_AS(symbol, symbol, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

struct Runtime {
  Library library = open_runtime();
  ASSAY_HIP(hipRuntimeGetVersion, int* version);
  ASSAY_HIP(hipGetLastError, void);
  ASSAY_HIP(hipGetDeviceCount, int* count);
  ASSAY_HIP(hipDeviceEnablePeerAccess, int peer, unsigned flags);
  ASSAY_HIP(hipSetDevice, int device);
  ASSAY_HIP(hipMalloc, void** address, size_t bytes);
  ASSAY_HIP(hipFree, void* address);
  ASSAY_HIP(hipHostMalloc, void** address, size_t bytes, unsigned flags);
  ASSAY_HIP(hipHostFree, void* address);
  ASSAY_HIP(hipMemcpyAsync, void* to, const void* from, size_t bytes, int kind, void* stream);
  ASSAY_HIP(hipStreamCreate, void** stream);
  ASSAY_HIP(hipStreamDestroy, void* stream);
  ASSAY_HIP(hipEventCreate, void** event);
  ASSAY_HIP(hipEventCreateWithFlags, void** event, unsigned flags);
  ASSAY_HIP(hipEventDestroy, void* event);
  ASSAY_HIP(hipGraphInstantiate, void** ready, void* graph, void** bad_node, char* log,
            size_t log_bytes);
  ASSAY_HIP(hipGraphExecDestroy, void* ready);
  ASSAY_HIP(hipModuleLoadData, void** module, const void* code);
  ASSAY_HIP(hipModuleUnload, void* module);

  const char* (*hipGetErrorName)(int) = library.require<const char* (*)(int)>("hipGetErrorName");
  /// Null before ROCm 5.1.
  int (*hipDeviceGetUuid)(void*, int) = library.find<int (*)(void*, int)>("hipDeviceGetUuid");

  // The rest is for gpu::VendorDriver.
  ASSAY_HIP_AS(can_access_peer, hipDeviceCanAccessPeer, int* can, int device, int peer);
  ASSAY_HIP_AS(get_attribute, hipDeviceGetAttribute, int* value, int attribute, int device);
  ASSAY_HIP_AS(get_name, hipDeviceGetName, char* name, int length, int device);
  ASSAY_HIP_AS(get_pci_address, hipDeviceGetPCIBusId, char* address, int length, int device);
  ASSAY_HIP_AS(get_total_memory, hipDeviceTotalMem, size_t* bytes, int device);
  ASSAY_HIP_AS(synchronise, hipDeviceSynchronize, void);
  ASSAY_HIP_AS(get_memory_info, hipMemGetInfo, size_t* free, size_t* total);
  ASSAY_HIP_AS(record_event, hipEventRecord, void* event, void* stream);
  ASSAY_HIP_AS(wait_for_event, hipEventSynchronize, void* event);
  ASSAY_HIP_AS(begin_capture, hipStreamBeginCapture, void* stream, int mode);
  ASSAY_HIP_AS(end_capture, hipStreamEndCapture, void* stream, void** graph);
  ASSAY_HIP_AS(get_graph_nodes, hipGraphGetNodes, void* graph, void** nodes, size_t* count);
  ASSAY_HIP_AS(launch_graph, hipGraphLaunch, void* ready, void* stream);
  ASSAY_HIP_AS(destroy_graph, hipGraphDestroy, void* graph);
  ASSAY_HIP_AS(get_function, hipModuleGetFunction, void** function, void* module,
               const char* symbol);
  ASSAY_HIP_AS(get_function_attribute, hipFuncGetAttribute, int* value, int attribute,
               void* function);
  ASSAY_HIP_AS(launch_kernel, hipModuleLaunchKernel, void* function, unsigned, unsigned, unsigned,
               unsigned, unsigned, unsigned, unsigned shared_bytes, void* stream, void** arguments,
               void** extra);
  ASSAY_HIP_AS(get_elapsed_time, hipEventElapsedTime, float* time_ms, void* start, void* stop);

  using Result = int;
  using Attribute = int;
  using Stream = void*;
  using Event = void*;
  using Graph = void*;
  using GraphExec = void*;
  using Module = void*;
  using Function = void*;
  static constexpr int capture_this_thread = 1;
  static constexpr int function_block_threads = 0;
  static constexpr int function_shared_bytes = 1;

  static int device_at(uint32_t index) { return static_cast<int>(index); }
  void check(int result, const char* doing) const;
  /// Such as "gfx90a:sramecc+:xnack-".
  std::string target_of(int device) const;
};

#undef ASSAY_HIP
#undef ASSAY_HIP_AS

}  // namespace assay::hip
