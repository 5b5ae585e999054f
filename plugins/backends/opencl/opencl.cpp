// The opencl backend: every device of every platform that the ICD loader finds.
#include <cstring>
#include <optional>

#include <assay/backend.hpp>

#include "buffer.hpp"
#include "cache_flush.hpp"
#include "devices.hpp"
#include "kernel.hpp"
#include "timer.hpp"

namespace assay::opencl {
namespace {

/// It has no ability `memory`, as OpenCL cannot tell how much is free.
class OpenClDevice : public Device,
                     public HasQueue,
                     public HasCompiler,
                     public HasCopy,
                     public HasFlush,
                     public HasNative {
 public:
  OpenClDevice(uint32_t index, const Value& /*options*/) : session_(open_session(index)) {}
  ~OpenClDevice() override { api().clFinish(queue()); }

  static Value::List list() {
    Value::List facts;
    for (cl_device_id device : all_devices()) facts.push_back(facts_of(device));
    return facts;
  }

  static void time(OpenClDevice& device, const Spans& spans, std::span<double> times_ns) {
    time_with_events(device.session_, spans, times_ns);
  }

  std::unique_ptr<Buffer> allocate(uint64_t bytes, uint32_t place, uint32_t /*peer*/) override {
    switch (place) {
      case ASSAY_PLACE_DEVICE: return std::make_unique<DeviceBuffer>(session_, bytes, used_bytes_);
      case ASSAY_PLACE_PAGEABLE: return std::make_unique<HostBuffer>(session_, bytes, false);
      case ASSAY_PLACE_PINNED: return std::make_unique<HostBuffer>(session_, bytes, true);
      default: throw Unsupported("OpenCL cannot place a buffer on a chosen peer");
    }
  }

  void write(Buffer& buffer, uint64_t offset_bytes, std::span<const std::byte> from) override {
    if (from.empty()) return;
    if (const auto* host = dynamic_cast<HostBuffer*>(&buffer)) {
      sync();
      std::memcpy(host->part(offset_bytes, from.size()), from.data(), from.size());
      return;
    }
    cl_mem memory = on_device(buffer).memory_for(offset_bytes, from.size());
    check(api().clEnqueueWriteBuffer(queue(), memory, CL_TRUE, offset_bytes, from.size(),
                                     from.data(), 0, nullptr, nullptr),
          "write to the device");
  }

  void read(Buffer& buffer, uint64_t offset_bytes, std::span<std::byte> to) override {
    if (to.empty()) return;
    if (const auto* host = dynamic_cast<HostBuffer*>(&buffer)) {
      sync();
      std::memcpy(to.data(), host->part(offset_bytes, to.size()), to.size());
      return;
    }
    cl_mem memory = on_device(buffer).memory_for(offset_bytes, to.size());
    check(api().clEnqueueReadBuffer(queue(), memory, CL_TRUE, offset_bytes, to.size(), to.data(), 0,
                                    nullptr, nullptr),
          "read from the device");
  }

  void sync() override { check(api().clFinish(queue()), "finish the device's work"); }

  std::unique_ptr<Kernel> compile(const assay_source& source) override {
    return std::make_unique<CompiledKernel>(session_, source);
  }
  void launch(Kernel& kernel, const assay_launch& launch) override {
    static_cast<CompiledKernel&>(kernel).launch(launch);
  }

  void copy(Buffer& to, uint64_t to_offset_bytes, Buffer& from, uint64_t from_offset_bytes,
            uint64_t bytes) override {
    enqueue_copy(session_, to, to_offset_bytes, from, from_offset_bytes, bytes);
  }

  void flush_caches() override {
    if (!flush_) flush_.emplace(session_);
    flush_->enqueue();
  }

  void* native_buffer(Buffer& buffer) noexcept override {
    const auto* found = dynamic_cast<DeviceBuffer*>(&buffer);
    return found != nullptr ? found->memory() : nullptr;
  }
  void* native_handle(std::string_view name) noexcept override {
    if (name == "queue") return queue();
    if (name == "context") return session_.context.get();
    return name == "device" ? session_.device : nullptr;
  }

 private:
  cl_command_queue queue() const { return session_.queue.get(); }

  Session session_;
  uint64_t used_bytes_ = 0;
  std::optional<CacheFlush> flush_;
};

}  // namespace
}  // namespace assay::opencl

ASSAY_PLUGIN(plugin) {
  using assay::opencl::OpenClDevice;
  assay::add_backend<OpenClDevice>(
      plugin, {.name = "opencl",
               .help = "Any device with an OpenCL 1.2 driver",
               .facts = assay::opencl::fact_fields(),
               .timers = {{"events", "The device's clock just before and after the operation", 1000,
                           OpenClDevice::time}},
               .languages = {"opencl"}});
}
