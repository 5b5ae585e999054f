#include <array>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include <cuda.h>
#include <elf.h>
#include <sys/mman.h>

#include "mock_queues.hpp"

// Whatever the header renames them to, the backend asks for these two as drivers for CUDA 12 and 13
// both export them.
#undef cuEventElapsedTime
#undef cuDeviceGetUuid

struct CUctx_st {
  int retained = 0;
  std::atomic<CUresult> fault = CUDA_SUCCESS;  // It stays, as a real one does.
  uint64_t used_bytes = 0;
  std::set<CUcontext> peers;
  std::vector<CUstream> streams;
};
struct CUevent_st {
  CUstream stream = nullptr;
  uint64_t number = 0;
  std::atomic<double> time_ns = -1;
};
struct CUfunc_st {
  std::string name;
  int shared_bytes = 48 << 10;
  int instrumented_for = 0;  // Which trace.
};
struct CUmod_st {
  std::string code;
  CUfunc_st function;
};

namespace {

constexpr int device_count = 4;
constexpr int optin_shared_bytes = 227 << 10;
constexpr std::array capabilities{90, 90, 80, 990};
constexpr std::array names{"NVIDIA H200", "NVIDIA H200", "NVIDIA A100-SXM4-40GB", "NVIDIA Future"};

struct Allocation {
  uint64_t bytes;
  char* content;    // Device memory's lies behind its address, which faults.
  CUcontext owner;  // Null for pinned memory.
};

bool started = false;
std::vector<int> visible;  // The card behind each device.
std::array<CUctx_st, device_count> contexts;
thread_local CUcontext current = nullptr;
std::recursive_mutex tables;
std::map<const char*, Allocation> allocations;
std::map<const void*, CUcontext> handles;

CUresult misuse(CUresult result) {
  ++mock_driver().misuses;
  return result;
}

#define REQUIRE(condition, error) \
  if (!(condition)) return misuse(CUDA_ERROR_##error)
#define REQUIRE_DEVICE(device) \
  REQUIRE(started && (device) >= 0 && (device) < std::ssize(visible), INVALID_DEVICE)
#define REQUIRE_CONTEXT() REQUIRE(current != nullptr && current->retained > 0, INVALID_CONTEXT)
#define REQUIRE_HANDLE(handle) REQUIRE(is_current(handle), INVALID_HANDLE)

bool is_current(const void* handle) {
  const std::lock_guard lock(tables);
  const auto found = handles.find(handle);
  return found != handles.end() && found->second == current && current->retained > 0;
}

template <class Handle>
CUresult create(Handle** handle) {
  REQUIRE_CONTEXT();
  const std::lock_guard lock(tables);
  handles[*handle = new Handle] = current;
  ++mock_driver().live_handles;
  return CUDA_SUCCESS;
}

template <class Handle>
CUresult destroy(Handle* handle) {
  REQUIRE_HANDLE(handle);
  delete handle;
  const std::lock_guard lock(tables);
  handles.erase(handle);
  --mock_driver().live_handles;
  return CUDA_SUCCESS;
}

/// The allocation that holds an address, moved on to that address.
Allocation holding(const void* address) {
  const std::lock_guard lock(tables);
  const auto* at = static_cast<const char*>(address);
  auto found = allocations.upper_bound(at);
  if (found == allocations.begin()) return {};
  const uint64_t offset = at - (--found)->first;
  const Allocation& whole = found->second;
  if (offset >= whole.bytes) return {};
  return {whole.bytes - offset, whole.content + offset, whole.owner};
}

void* reach(const void* address, uint64_t bytes) {
  const Allocation found = holding(address);
  return bytes <= found.bytes ? found.content : nullptr;
}

CUresult allocate(void** address, uint64_t bytes, CUcontext owner) {
  REQUIRE_CONTEXT();
  REQUIRE(bytes > 0, INVALID_VALUE);
  for (CUstream stream : current->streams) {
    if (stream->spoil_capture()) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  }
  const uint64_t used = owner != nullptr ? owner->used_bytes : mock_driver().pinned_bytes.load();
  if (bytes > MockDriver::memory_bytes - used) return CUDA_ERROR_OUT_OF_MEMORY;
  const uint64_t half = (bytes + 4095) / 4096 * 4096;
  auto* start =
      static_cast<char*>(mmap(nullptr, 2 * half, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0));
  char* content = owner != nullptr ? start + half : start;
  mprotect(content, half, PROT_READ | PROT_WRITE);
  const std::lock_guard lock(tables);
  allocations[start] = {bytes, content, owner};
  if (owner != nullptr) owner->used_bytes += bytes;
  if (owner == nullptr) mock_driver().pinned_bytes += bytes;
  ++mock_driver().live_handles;
  *address = start;
  return CUDA_SUCCESS;
}

CUresult release(void* address, bool pinned) {
  REQUIRE_CONTEXT();
  cuCtxSynchronize();
  const std::lock_guard lock(tables);
  const auto found = allocations.find(static_cast<char*>(address));
  REQUIRE(found != allocations.end() && (found->second.owner == nullptr) == pinned, INVALID_VALUE);
  const Allocation gone = found->second;
  if (pinned) mock_driver().pinned_bytes -= gone.bytes;
  if (!pinned) gone.owner->used_bytes -= gone.bytes;
  munmap(address, (gone.bytes + 4095) / 4096 * 8192);
  allocations.erase(found);
  --mock_driver().live_handles;
  return CUDA_SUCCESS;
}

int enqueue(void* stream, std::function<void()> kernel) {
  REQUIRE_HANDLE(stream);
  static_cast<CUstream>(stream)->submit("a library's", as_work(std::move(kernel)));
  return current->fault;
}

template <class Type>
Type argument(void** arguments, int index) {
  return *static_cast<Type*>(arguments[index]);
}

MockStream::Command blocking_kernel(void** arguments) {
  auto* opened = static_cast<uint64_t*>(reach(argument<void*>(arguments, 0), 8));
  auto* timed_out = static_cast<uint64_t*>(reach(argument<void*>(arguments, 1), 8));
  const auto ticket = argument<uint64_t>(arguments, 2);
  const std::chrono::nanoseconds limit(argument<uint64_t>(arguments, 3));
  return [=](double start_ns) {
    const auto deadline = std::chrono::steady_clock::now() + limit;
    while (std::atomic_ref(*opened) < ticket && std::atomic_ref(*timed_out) == 0) {
      if (std::chrono::steady_clock::now() > deadline) {
        ++mock_driver().blocking_timeouts;
        std::atomic_ref(*timed_out).store(1);
      }
      std::this_thread::yield();
    }
    return std::max(MockDriver::work_ns, MockStream::device_ns() - start_ns);
  };
}

/// What a kernel of that name does. Arguments are read now, as a launch reads them.
MockStream::Command kernel_named(const std::string& name, uint64_t threads, void** arguments) {
  CUcontext context = current;
  const auto fault = [context](double) {
    context->fault = CUDA_ERROR_ILLEGAL_ADDRESS;
    return MockDriver::work_ns;
  };
  if (name == "assay_block_stream") return blocking_kernel(arguments);
  if (name == "assay_flush") {
    if (reach(argument<void*>(arguments, 0), 16 * threads) == nullptr) return fault;
    mock_driver().flushed_bytes += 16 * threads;
    return [](double) {
      if (mock_driver().lines_persist) ++mock_driver().incomplete_flushes;
      return MockStream::jump(MockDriver::distraction_ns);
    };
  }
  if (name.find("count_from") == std::string::npos) {
    return [](double) { return MockDriver::work_ns; };
  }
  auto* out = static_cast<uint32_t*>(reach(argument<void*>(arguments, 0), 4 * threads));
  if (out == nullptr) return fault;
  const auto count = [=, first = argument<uint32_t>(arguments, 1)] {
    for (uint32_t thread = 0; thread < threads; ++thread) out[thread] = first + thread;
  };
  return as_work(count, 4 * threads);
}

}  // namespace

MockDriver& mock_driver() {
  static MockDriver mock{.last_code = "", .enqueue = enqueue, .reach = reach};
  return mock;
}

extern "C" {
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuInit(unsigned flags) {
  REQUIRE(flags == 0, INVALID_VALUE);
  started = mock_driver().start_result == 0;
  const char* listed = std::getenv("CUDA_VISIBLE_DEVICES");
  visible.clear();
  for (const char digit : std::string_view(listed != nullptr ? listed : "0,1,2,3")) {
    if (digit >= '0' && digit < '0' + device_count) visible.push_back(digit - '0');
  }
  return static_cast<CUresult>(mock_driver().start_result);
}
CUresult cuDriverGetVersion(int* version) { return *version = mock_driver().version, CUDA_SUCCESS; }
CUresult cuGetErrorName(CUresult error, const char** name) {
  *name = error == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : nullptr;
  return *name != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuGetErrorString(CUresult error, const char** text) { return cuGetErrorName(error, text); }

/// NVRTC asks any driver that it finds for this, to share the driver's own cache.
CUresult cuGetExportTable(const void** /*table*/, const CUuuid* /*name*/) {
  return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuDeviceGetCount(int* count) {
  REQUIRE(started, NOT_INITIALIZED);
  return *count = static_cast<int>(visible.size()), CUDA_SUCCESS;
}
CUresult cuDeviceGet(CUdevice* device, int index) {
  REQUIRE_DEVICE(index);
  return *device = index, CUDA_SUCCESS;
}
CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  REQUIRE_DEVICE(device);
  return std::snprintf(name, length, "%s", names[visible[device]]), CUDA_SUCCESS;
}
CUresult cuDeviceGetPCIBusId(char* address, int length, CUdevice device) {
  REQUIRE_DEVICE(device);
  return std::snprintf(address, length, "0000:%02X:00.0", 0x3b + visible[device]), CUDA_SUCCESS;
}
CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  REQUIRE_DEVICE(device);
  for (int at = 0; at < 16; ++at) uuid->bytes[at] = static_cast<char>(0x11 * at + visible[device]);
  return CUDA_SUCCESS;
}
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  REQUIRE_DEVICE(device);
  return *bytes = MockDriver::memory_bytes, CUDA_SUCCESS;
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  REQUIRE_DEVICE(device);
  device = visible[device];
#define IS(name, answer) \
  case CU_DEVICE_ATTRIBUTE_##name: return *value = (answer), CUDA_SUCCESS
  switch (attribute) {
    IS(COMPUTE_CAPABILITY_MAJOR, capabilities[device] / 10);
    IS(COMPUTE_CAPABILITY_MINOR, capabilities[device] % 10);
    IS(L2_CACHE_SIZE, MockDriver::cache_bytes);
    IS(MULTIPROCESSOR_COUNT, device == 2 ? 108 : 132);
    IS(CLOCK_RATE, device == 2 ? 1'410'000 : 1'980'000);
    IS(MEMORY_CLOCK_RATE, device == 2 ? 1'215'000 : 3'201'000);
    IS(GLOBAL_MEMORY_BUS_WIDTH, device == 2 ? 5120 : 6016);
    IS(SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, 2);
    IS(INTEGRATED, 0);
    IS(WARP_SIZE, 32);
    IS(MAX_SHARED_MEMORY_PER_BLOCK, 48 << 10);
    IS(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, optin_shared_bytes);
    IS(MAX_BLOCK_DIM_Z, 64);
    IS(MAX_GRID_DIM_X, INT32_MAX);
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y: IS(MAX_GRID_DIM_Z, 65535);
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y: IS(MAX_THREADS_PER_BLOCK, 1024);
    default: return misuse(CUDA_ERROR_INVALID_VALUE);
  }
}
CUresult cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) {
  REQUIRE_DEVICE(device);
  REQUIRE_DEVICE(peer);
  return *can = device + peer == 1 ? 1 : 0, CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  REQUIRE_DEVICE(device);
  if (contexts[device].retained++ == 0) ++mock_driver().contexts_made;
  return *context = &contexts[device], CUDA_SUCCESS;
}
CUresult cuCtxSetCurrent(CUcontext context) {
  REQUIRE(context != nullptr && context->retained > 0, INVALID_CONTEXT);
  return current = context, CUDA_SUCCESS;
}
CUresult cuCtxGetCurrent(CUcontext* context) { return *context = current, CUDA_SUCCESS; }
CUresult cuCtxSynchronize() {
  REQUIRE_CONTEXT();
  for (CUstream stream : current->streams) {
    if (stream->spoil_capture()) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    stream->wait();
  }
  return current->fault;
}
CUresult cuCtxResetPersistingL2Cache() {
  REQUIRE_CONTEXT();
  mock_driver().lines_persist = false;  // At once, whatever is still queued.
  return mock_driver().has_persisting_lines ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
}
CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  REQUIRE_CONTEXT();
  REQUIRE(flags == 0 && peer != nullptr && peer->retained > 0, INVALID_VALUE);
  REQUIRE((peer - contexts.data()) + (current - contexts.data()) == 1, PEER_ACCESS_UNSUPPORTED);
  return current->peers.insert(peer).second ? CUDA_SUCCESS : CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  REQUIRE_CONTEXT();
  *total = MockDriver::memory_bytes;
  return *free = *total - current->used_bytes, CUDA_SUCCESS;
}
CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  void* start = nullptr;
  const CUresult result = allocate(&start, bytes, current);
  return *address = reinterpret_cast<CUdeviceptr>(start), result;
}
CUresult cuMemHostAlloc(void** address, size_t bytes, unsigned flags) {
  REQUIRE(flags == (CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP), INVALID_VALUE);
  return allocate(address, bytes, nullptr);
}
CUresult cuMemFree(CUdeviceptr address) { return release(reinterpret_cast<void*>(address), false); }
CUresult cuMemFreeHost(void* address) { return release(address, true); }

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  if (stream == nullptr) {
    stream = current->streams.at(0);
    if (stream->spoil_capture()) return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
  }
  REQUIRE_HANDLE(stream);
  if (mock_driver().refuses_captured_copies && stream->spoil_capture())
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  std::array ends{reinterpret_cast<char*>(to), reinterpret_cast<char*>(from)};
  bool pageable = false;
  for (char*& end : ends) {
    const Allocation found = holding(end);
    pageable = pageable || found.content == nullptr;
    if (found.content == nullptr) continue;
    REQUIRE(bytes <= found.bytes, INVALID_VALUE);
    REQUIRE(
        found.owner == nullptr || found.owner == current || current->peers.contains(found.owner),
        PEER_ACCESS_NOT_ENABLED);
    end = found.content;
  }
  stream->submit(nullptr, as_work([=] { std::memcpy(ends[0], ends[1], bytes); }, bytes));
  if (pageable) stream->wait();
  return current->fault;
}

CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) {
  const CUresult result = create(stream);
  if (result == CUDA_SUCCESS) current->streams.push_back(*stream);
  return result;
}
CUresult cuStreamDestroy(CUstream stream) {
  REQUIRE_HANDLE(stream);
  std::erase(current->streams, stream);
  return destroy(stream);
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  REQUIRE((flags & CU_EVENT_DISABLE_TIMING) == 0, INVALID_VALUE);
  return create(event);
}
CUresult cuEventDestroy(CUevent event) {
  REQUIRE_HANDLE(event);
  if (is_current(event->stream)) event->stream->wait(event->number);
  return destroy(event);
}
CUresult cuEventRecord(CUevent event, CUstream stream) {
  REQUIRE_HANDLE(event);
  REQUIRE_HANDLE(stream);
  event->time_ns = -1;
  event->stream = stream;
  event->number = stream->push([event](double now_ns) { return event->time_ns = now_ns, 0.0; });
  return current->fault;
}
CUresult cuEventSynchronize(CUevent event) {
  REQUIRE_HANDLE(event);
  REQUIRE_HANDLE(event->stream);
  event->stream->wait(event->number);
  return current->fault;
}
CUresult cuEventElapsedTime(float* time_ms, CUevent start, CUevent stop) {
  REQUIRE_HANDLE(start);
  REQUIRE_HANDLE(stop);
  REQUIRE(start->time_ns >= 0 && stop->time_ns >= 0, NOT_READY);
  return *time_ms = static_cast<float>((stop->time_ns - start->time_ns) / 1e6), CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule* module, const void* code) {
  if (const CUresult result = cuCtxSynchronize()) return result;  // As loading does.
  if (mock_driver().load_result != 0) return static_cast<CUresult>(mock_driver().load_result);
  const auto* text = static_cast<const char*>(code);
  const auto* elf = static_cast<const Elf64_Ehdr*>(code);
  const bool cubin = std::strncmp(text, ELFMAG, SELFMAG) == 0;
  REQUIRE(cubin ? elf->e_machine == EM_CUDA : std::strstr(text, ".entry") != nullptr,
          INVALID_IMAGE);
  const CUresult result = create(module);
  (*module)->code.assign(text, cubin ? elf->e_shoff : std::strlen(text));
  mock_driver().last_code = (*module)->code;
  return result;
}
CUresult cuModuleUnload(CUmodule module) { return destroy(module); }
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  REQUIRE_HANDLE(module);
  const auto has = [&](const std::string& text) {
    return module->code.find(text) != std::string::npos;
  };
  REQUIRE(has(std::string(".text.") + name + '\0') || has(std::string(".entry ") + name + '('),
          NOT_FOUND);
  module->function.name = name;
  return *function = &module->function, CUDA_SUCCESS;
}
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction /*function*/) {
  REQUIRE(attribute <= CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, INVALID_VALUE);
  return *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0, CUDA_SUCCESS;
}
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, INVALID_VALUE);
  REQUIRE(value <= optin_shared_bytes, INVALID_VALUE);
  return function->shared_bytes = value, CUDA_SUCCESS;
}
CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** arguments, void** extra) {
  REQUIRE_HANDLE(stream);
  const uint64_t block = uint64_t{block_x} * block_y * block_z;
  const uint64_t threads = block * grid_x * grid_y * grid_z;
  REQUIRE(threads > 0 && block <= 1024 && grid_y <= 65535 && grid_z <= 65535, INVALID_VALUE);
  REQUIRE(static_cast<int>(shared_bytes) <= function->shared_bytes && extra == nullptr,
          INVALID_VALUE);
  // CUPTI instruments a kernel at its first traced launch, and waits for the device to do so.
  const int trace = mock_driver().traces_started;
  if (mock_driver().tracing && std::exchange(function->instrumented_for, trace) != trace)
    cuCtxSynchronize();
  if (function->name == mock_driver().own_kernel_name) {
    const MockDriver::Launch launch{
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, arguments};
    stream->submit(function->name.c_str(), as_work(mock_driver().own_kernel(launch)));
    return current->fault;
  }
  stream->submit(function->name.c_str(), kernel_named(function->name, threads, arguments));
  return current->fault;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // extern "C"
