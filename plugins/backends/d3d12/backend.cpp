#include "backend.hpp"

#include <optional>

#include <fmt/core.h>

#include "dispatcher.hpp"
#include "shaders/cache_flush.hpp"
#include "shaders/facts.hpp"
#include "timestamps.hpp"

namespace assay::d3d12::ASSAY_D3D12_NAMESPACE {
namespace {

const std::vector<Adapter>& adapters() {
  static const std::vector<Adapter> found = find_adapters();
  return found;
}

const Adapter& adapter_at(uint32_t index) {
  if (index >= adapters().size()) {
    throw Unavailable(fmt::format("d3d12 has no device {}; it has {}", index, adapters().size()));
  }
  return adapters()[index];
}

Allocation& allocation(Buffer& buffer) { return static_cast<Allocation&>(buffer); }

class Direct3dDevice final : public Device,
                             public HasQueue,
                             public HasCompiler,
                             public HasCopy,
                             public HasFlush,
                             public HasMemory {
 public:
  static Value::List list() {
    Value::List all;
    for (const Adapter& adapter : adapters()) {
      Value& facts = all.emplace_back(adapter.facts);
      facts.set("alignment", alignment_bytes);
      facts.set("max_buffer_bytes", adapter.limits.buffer_bytes);
      facts.set("max_grid", adapter.limits.grid);
      facts.set("max_block_threads", adapter.limits.block_threads);
      facts.set("shared_bytes", adapter.limits.shared_bytes);
    }
    return all;
  }

  Direct3dDevice(uint32_t index, const Value& /*options*/) : adapter_(adapter_at(index)) {}

  std::unique_ptr<Buffer> allocate(uint64_t bytes, uint32_t place, uint32_t /*peer*/) override {
    return std::make_unique<Allocation>(queue_, bytes, place);
  }
  uint64_t free_bytes() override {
    const uint64_t bytes = free_bytes_of(adapter_);
    return flush_ ? bytes : shaders::CacheFlush::leaves_of(bytes);
  }
  void write(Buffer& buffer, uint64_t offset_bytes, std::span<const std::byte> from) override {
    transfers_.write(allocation(buffer), offset_bytes, from);
  }
  void read(Buffer& buffer, uint64_t offset_bytes, std::span<std::byte> to) override {
    transfers_.read(allocation(buffer), offset_bytes, to);
  }
  void copy(Buffer& to, uint64_t to_offset_bytes, Buffer& from, uint64_t from_offset_bytes,
            uint64_t bytes) override {
    transfers_.copy(allocation(to), to_offset_bytes, allocation(from), from_offset_bytes, bytes);
  }
  void sync() override { queue_.finish(); }

  std::unique_ptr<Kernel> compile(const assay_source& source) override {
    if (std::string_view(source.language) != "hlsl")
      throw Unsupported(fmt::format("d3d12 compiles hlsl, not {}", source.language));
    return std::make_unique<Pipeline>(queue_, source);
  }
  void launch(Kernel& kernel, const assay_launch& launch) override {
    dispatcher_.launch(static_cast<Pipeline&>(kernel), launch);
  }

  void flush_caches() override {
    if (!flush_) flush_.emplace(*this, *this);
    flush_->enqueue();
  }

  static void time(Direct3dDevice& device, const Spans& spans, std::span<double> times_ns) {
    if (!device.timestamps_) device.timestamps_.emplace(device.queue_);
    device.timestamps_->time(spans, times_ns);
  }

 private:
  const Adapter& adapter_;
  Queue queue_{adapter_};
  Transfers transfers_{queue_};
  Dispatcher dispatcher_{queue_};
  std::optional<shaders::CacheFlush> flush_;
  std::optional<TimestampQueries> timestamps_;
};

}  // namespace

void add_to(Plugin& plugin) {
  add_backend<Direct3dDevice>(
      plugin, {.name = "d3d12",
               .help = "Direct3D 12 (DirectCompute), through WSL 2 or vkd3d",
               .facts = shaders::fact_schema(
                   {text_field("runtime", "what provides Direct3D: WSL, or vkd3d and its version"),
                    text_field("compiler", "the HLSL compiler and its version"),
                    bool_field("i64", "whether kernels may use 64-bit integers"),
                    bool_field("subgroups", "whether kernels may use the Wave intrinsics")}),
               .timers = {{.name = "timestamps",
                           .help = shaders::Timestamps::help,
                           .resolution_ns = 1000,
                           .time = Direct3dDevice::time}},
               .languages = {"hlsl"}});
}

}  // namespace assay::d3d12::ASSAY_D3D12_NAMESPACE
