// The wgpu backend: WebGPU's adapters through wgpu-native, with kernels in WGSL.
#include <optional>

#include <fmt/core.h>

#include <assay/backend.hpp>

#include "adapters.hpp"
#include "kernel.hpp"
#include "memory.hpp"
#include "queue.hpp"
#include "shaders/cache_flush.hpp"
#include "timestamps.hpp"

namespace assay::wgpu {
namespace {

const Adapter& adapter_at(uint32_t index) {
  if (index >= adapters().size()) {
    throw Unavailable(fmt::format("wgpu has no device {}; it has {}", index, adapters().size()));
  }
  return adapters()[index];
}

Allocation& allocation(Buffer& buffer) { return static_cast<Allocation&>(buffer); }

constexpr shaders::FlushShader wgsl_flush{
    .language = "wgsl", .file = "flush.wgsl", .threads = 256, .text =
#include "flush.inc"
};

class WgpuDevice final : public Device,
                         public HasQueue,
                         public HasCompiler,
                         public HasCopy,
                         public HasFlush {
 public:
  static Value::List list() {
    Value::List facts;
    for (const Adapter& adapter : adapters()) facts.push_back(listed_facts(adapter));
    return facts;
  }

  WgpuDevice(uint32_t index, const Value& /*options*/) : queue_(adapter_at(index)) {
    if (queue_.adapter().facts["api"] != "vulkan") {
      warn("wgpu drives this device through OpenGL; install its Vulkan driver to measure that");
    }
  }

  std::unique_ptr<Buffer> allocate(uint64_t bytes, uint32_t place, uint32_t /*peer*/) override {
    return memory_.allocate(bytes, place);
  }
  void write(Buffer& buffer, uint64_t offset_bytes, std::span<const std::byte> from) override {
    memory_.write(allocation(buffer), offset_bytes, from);
  }
  void read(Buffer& buffer, uint64_t offset_bytes, std::span<std::byte> to) override {
    memory_.read(allocation(buffer), offset_bytes, to);
  }
  void copy(Buffer& to, uint64_t to_offset_bytes, Buffer& from, uint64_t from_offset_bytes,
            uint64_t bytes) override {
    memory_.copy(allocation(to), to_offset_bytes, allocation(from), from_offset_bytes, bytes);
  }
  void sync() override { queue_.finish(); }

  std::unique_ptr<Kernel> compile(const assay_source& source) override {
    if (std::string_view(source.language) != "wgsl") {
      throw Unsupported(std::string("wgpu compiles wgsl, not ") + source.language);
    }
    return std::make_unique<Pipeline>(queue_, source);
  }
  void launch(Kernel& kernel, const assay_launch& launch) override {
    static_cast<Pipeline&>(kernel).launch(launch);
  }

  void flush_caches() override {
    if (!flush_) flush_.emplace(*this, *this, wgsl_flush);
    flush_->enqueue();
  }

  static void time(WgpuDevice& device, const Spans& spans, std::span<double> times_ns) {
    if (!device.timestamps_) device.timestamps_.emplace(device.queue_, device.memory_);
    device.timestamps_->time(spans, times_ns);
  }

 private:
  Queue queue_;
  Memory memory_{queue_};
  std::optional<shaders::CacheFlush> flush_;
  std::optional<Timestamps> timestamps_;
};

}  // namespace
}  // namespace assay::wgpu

ASSAY_PLUGIN(plugin) {
  using assay::wgpu::WgpuDevice;
  assay::add_backend<WgpuDevice>(
      plugin, {.name = "wgpu",
               .help = "WebGPU adapters, through wgpu-native on Vulkan or OpenGL",
               .facts = assay::wgpu::fact_schema(),
               .timers = {{.name = "timestamps",
                           .help = assay::shaders::Timestamps::help,
                           .resolution_ns = 1000,
                           .time = WgpuDevice::time}},
               .languages = {"wgsl"}});
}
