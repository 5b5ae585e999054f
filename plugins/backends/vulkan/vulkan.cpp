// The vulkan backend: Vulkan's devices, with compute shaders in GLSL, HLSL and SPIR-V.
#include <iterator>
#include <optional>

#include <fmt/core.h>

#include <assay/backend.hpp>
#include <assay/host.hpp>

#include "instance.hpp"
#include "kernel.hpp"
#include "memory.hpp"
#include "queue.hpp"
#include "shaders/cache_flush.hpp"
#include "timestamps.hpp"

namespace assay::vulkan {
namespace {

const PhysicalDevice& device_at(uint32_t index) {
  const auto& devices = physical_devices();
  if (index >= devices.size())
    throw Unavailable(fmt::format("vulkan has no device {}; it has {}", index, devices.size()));
  return *std::next(devices.begin(), index);
}

Allocation& allocation(Buffer& buffer) { return static_cast<Allocation&>(buffer); }

class VulkanDevice final : public Device,
                           public HasQueue,
                           public HasCompiler,
                           public HasCopy,
                           public HasFlush,
                           public HasMemory {
 public:
  static Value::List list() {
    Value::List facts;
    for (const PhysicalDevice& device : physical_devices()) facts.push_back(device.facts);
    return facts;
  }

  VulkanDevice(uint32_t index, const Value& /*options*/) : queue_(device_at(index)) {
    if (validates())
      warn("the validation layers slow every command; unset ASSAY_VULKAN_VALIDATE to measure");
  }

  std::unique_ptr<Buffer> allocate(uint64_t bytes, uint32_t place, uint32_t /*peer*/) override {
    return memory_.allocate(bytes, place);
  }
  uint64_t free_bytes() override {
    const uint64_t bytes = shaders::free_bytes_on(queue_.physical().handle);
    return flush_ ? bytes : shaders::CacheFlush::leaves_of(bytes);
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
    return std::make_unique<Shader>(queue_, memory_, source);
  }
  void launch(Kernel& kernel, const assay_launch& launch) override {
    static_cast<Shader&>(kernel).launch(launch);
  }

  void flush_caches() override {
    if (!flush_) flush_.emplace(*this, *this);
    flush_->enqueue();
  }

  static void time(VulkanDevice& device, const Spans& spans, std::span<double> times_ns) {
    if (!device.timestamps_) device.timestamps_.emplace(device.queue_);
    device.timestamps_->time(spans, times_ns);
  }

 private:
  Queue queue_;
  std::optional<Timestamps> timestamps_;
  Memory memory_{queue_};
  std::optional<shaders::CacheFlush> flush_;
};

}  // namespace
}  // namespace assay::vulkan

ASSAY_PLUGIN(plugin) {
  using assay::vulkan::VulkanDevice;
  assay::add_backend<VulkanDevice>(
      plugin, {.name = "vulkan",
               .help = "Vulkan's devices, with shaders in GLSL, HLSL and SPIR-V",
               .facts = assay::vulkan::fact_schema(),
               .timers = {{.name = "timestamps",
                           .help = assay::shaders::Timestamps::help,
                           .resolution_ns = 1000,
                           .time = VulkanDevice::time}},
               .languages = {"glsl", "hlsl", "spirv"}});
}
