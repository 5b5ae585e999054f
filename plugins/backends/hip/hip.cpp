// The hip backend: cuda_family over AMD's HIP runtime.
#include <fmt/core.h>

#include "cuda_family/backend.hpp"
#include "cuda_family/kernel_report.hpp"
#include "cuda_family/vendor_driver.hpp"
#include "runtime.hpp"
#include "sysfs/system_file.hpp"

namespace assay::hip {
namespace {

using gpu::Owned;

/// HIP reports only the L2, and most chips have an Infinity Cache behind it. These are the largest
/// that each target is built with. 0 is unknown.
uint64_t last_cache_bytes(std::string_view target, uint64_t l2) {
  const std::vector<std::pair<std::string_view, uint64_t>> mebibytes{
      {"gfx942", 256}, {"gfx950", 256}, {"gfx1030", 128}, {"gfx1031", 96},
      {"gfx1032", 32}, {"gfx1034", 16}, {"gfx1100", 96},  {"gfx1101", 64},
      {"gfx1102", 32}, {"gfx1200", 32}, {"gfx1201", 64}};
  for (const auto& [known, size] : mebibytes) {
    if (target.starts_with(known)) return size << 20U;
  }
  return target.starts_with("gfx90") || target.starts_with("gfx101") ? l2 : 0;
}

/// Such as "6.12.12 (HIP 7.1.2)". HIP tells only its own version, even when asked for the driver's.
std::string driver_text(int hip_version) {
  std::string hip = fmt::format("HIP {}.{}.{}", hip_version / 10'000'000,
                                hip_version / 100'000 % 100, hip_version % 100'000);
  const auto text_in = [](const char* path) { return sysfs::text_in(system_path(path)); };
  if (const std::string module = text_in("/sys/module/amdgpu/version"); !module.empty())
    return fmt::format("{} ({})", module, hip);
  // The amdgpu that comes with Linux has no version but Linux's own.
  const std::string linux_release = text_in("/proc/sys/kernel/osrelease");
  return linux_release.empty() ? hip : fmt::format("Linux {} ({})", linux_release, hip);
}

class HipDriver final : public gpu::VendorDriver<Runtime> {
 public:
  HipDriver() {
    const int result = api_.hipGetDeviceCount(&count_);
    if (result != success || count_ <= 0) {
      throw Unavailable(fmt::format(
          "{} shows no device ({}); check rocminfo, HIP_VISIBLE_DEVICES and the rights to /dev/kfd",
          api_.library.file(), api_.hipGetErrorName(result)));
    }
  }

  uint32_t device_count() const override { return count_; }

  gpu::Properties properties(uint32_t index) const override {
    const auto device = static_cast<int>(index);
    const auto get = [&](DeviceAttribute which) { return attribute(index, which); };
    gpu::Properties found = identify(index);
    found.vendor = "AMD";
    found.target = api_.target_of(device);
    if (found.name.empty()) found.name = found.target;
    if (api_.hipDeviceGetUuid != nullptr) api_.hipDeviceGetUuid(found.uuid.data(), device);
    int version = 0;
    check(api_.hipRuntimeGetVersion(&version), "asking for HIP's version");
    found.driver = driver_text(version);
    found.cache_bytes = last_cache_bytes(found.target, get(l2_bytes));
    found.compute_units = get(multiprocessors);
    found.wave_size = get(warp_size);
    // On RDNA, HIP counts workgroup processors: two compute units, of two SIMDs each.
    found.simds_per_unit = 4;
    found.block_threads = get(block_threads);
    found.shared_bytes = get(shared_bytes);
    found.block = attributes_from(index, block_x);
    found.grid = attributes_from(index, grid_x);
    found.axis_threads = UINT32_MAX;  // A dispatch packet counts threads, not blocks.
    return found;
  }

  const gpu::Compiler& compiler() const override {
    static const gpu::Compiler hiprtc = open_hiprtc(api_.library);
    return hiprtc;
  }

  void select(uint32_t device) override {
    check(api_.hipSetDevice(static_cast<int>(device)), "selecting the device");
  }

  void enable_peer(uint32_t peer) const override {
    const int result = api_.hipDeviceEnablePeerAccess(static_cast<int>(peer), 0);
    if (result != peer_already_enabled) check(result, "joining a peer");
  }

  /// HIP has no persisting lines.
  void release_persisting_lines() const override {}

  Owned allocate(uint64_t bytes) const override {
    return create(api_.hipMalloc, api_.hipFree, "allocating device memory", true, bytes);
  }
  Owned allocate_pinned(uint64_t bytes) const override {
    return create(api_.hipHostMalloc, api_.hipHostFree, "pinning host memory", true, bytes,
                  portable_mapped_coherent);
  }
  Owned create_stream() const override {
    return create(api_.hipStreamCreate, api_.hipStreamDestroy, "creating a stream", false);
  }
  Owned create_event() const override {
    return create(api_.hipEventCreate, api_.hipEventDestroy, "creating an event", false);
  }
  /// By default an event writes back and invalidates the caches, for the host's sake.
  Owned create_timing_event() const override {
    void* event = nullptr;
    int result = api_.hipEventCreateWithFlags(&event, event_without_system_fence);
    if (result == invalid_value) {
      api_.hipGetLastError();  // Or a solution would find it, and take it for its own.
      result = api_.hipEventCreateWithFlags(&event, event_release_to_device);
    }
    check(result, "creating an event");
    return {event, api_.hipEventDestroy};
  }

  void copy(void* to, const void* from, uint64_t bytes, void* stream) const override {
    check(api_.hipMemcpyAsync(to, from, bytes, copy_by_addresses, stream), "copying");
  }

  /// On AMD's chips a kernel may use all the shared memory without opting in.
  void allow_shared_bytes(void* /*function*/, uint32_t /*bytes*/) const override {}

 private:
  /// Some versions go on using the graph that they instantiated, so the result keeps it.
  Owned instantiate(Owned graph) const override {
    const std::shared_ptr<void> captured = std::move(graph);
    void* ready = nullptr;
    check(api_.hipGraphInstantiate(&ready, captured.get(), nullptr, nullptr, 0),
          "preparing the graph");
    return {ready, [this, captured](void* done) { api_.hipGraphExecDestroy(done); }};
  }

  /// Some versions go on reading the code that they were given, so the module keeps it.
  Owned load_module(const std::string& code) const override {
    const auto kept = std::make_shared<const std::string>(code);
    void* module = nullptr;
    check(api_.hipModuleLoadData(&module, kept->data()), "loading the compiled code");
    return {module, [this, kept](void* done) { api_.hipModuleUnload(done); }};
  }

  template <class Make, class... Arguments>
  Owned create(Make make, int (*destroy)(void*), const char* doing, bool may_lack_room,
               Arguments... arguments) const {
    void* handle = nullptr;
    const int result = make(&handle, arguments...);
    if (result == out_of_memory && may_lack_room) return nullptr;
    check(result, doing);
    return {handle, destroy};
  }

  int count_ = 0;
};

}  // namespace
}  // namespace assay::hip

assay::gpu::Driver& assay::gpu::driver() {
  static auto& opened = *new hip::HipDriver;
  return opened;
}

ASSAY_PLUGIN(plugin) {
  assay::gpu::add_backend(plugin, "hip", "AMD GPUs, through ROCm's HIP");
  assay::gpu::add_offline_backend(plugin, "hip", "gfx");
}
