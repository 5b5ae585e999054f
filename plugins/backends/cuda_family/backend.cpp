#include "backend.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include <assay/tensor.hpp>

#include "common/identity.hpp"
#include "common/words.hpp"
#include "pcie/link.hpp"
#include "staging.hpp"
#include "timers.hpp"

namespace assay::gpu {
namespace {

// Set as the plugin is entered.
Tracer& (*vendor_tracer)() = nullptr;
Value (*vendor_count)(const CountRequest&) = nullptr;

Value facts_of(const Properties& device) {
  const std::string uuid = uuid_text(device.uuid);
  Value facts = Value::Map{{"name", device.name},
                           {"kind", "gpu"},
                           {"vendor", device.vendor},
                           {"driver", device.driver},
                           {"architecture", device.target.substr(0, device.target.find(':'))},
                           {"memory_bytes", device.memory_bytes},
                           {"alignment", 256},
                           {"parallel_copies", true},
                           {"compute_units", device.compute_units},
                           {"wave_size", device.wave_size},
                           {"simds_per_unit", device.simds_per_unit},
                           {"max_block_threads", device.block_threads},
                           {"shared_bytes", device.shared_bytes}};
  if (!uuid.empty()) facts.set("uuid", uuid);
  if (!device.pci.empty()) facts.set("pci", lower(device.pci));
  pcie::add_link(facts);
  if (device.cache_bytes > 0) facts.set("cache_bytes", device.cache_bytes);
  for (const auto& [name, value] : device.other_facts.map()) facts.set(name, value);
  return facts;
}

constexpr const char* flush_source =
#include "flush.inc"
    ;
constexpr uint64_t flush_threads = 256;
constexpr uint64_t flush_block_bytes = 16 * flush_threads;

/// Caches hash addresses and do not evict strictly by age, so reading their own size is too little.
uint64_t flush_bytes(const Properties& device) {
  return round_up(3 * device.cache_bytes, flush_block_bytes);
}

Owned stream_on(uint32_t device) {
  driver().select(device);
  return driver().create_stream();
}

const Memory& memory_of(const Buffer& buffer) { return static_cast<const Memory&>(buffer); }

class Gpu : public Device,
            public HasQueue,
            public HasFlush,
            public HasMemory,
            public HasNative,
            public HasCopy,
            public HasCompiler {
 public:
  static Value::List list() {
    Value::List devices;
    for (uint32_t index = 0; index < driver().device_count(); ++index) {
      devices.push_back(facts_of(driver().properties(index)));
    }
    return devices;
  }

  Gpu(uint32_t index, const Value& /*options*/)
      : index_(require_device(index)),
        properties_(driver().properties(index)),
        stream_(stream_on(index_)),
        timers_(properties_, stream_.get(), vendor_tracer != nullptr ? &vendor_tracer() : nullptr) {
  }

  ~Gpu() override {
    try {
      sync();  // The blocking kernel may still be reading its flags.
      timers_.reset();
    } catch (const Error& error) {
      log(ASSAY_LOG_DEBUG, error.what());
    }
  }

  std::unique_ptr<Buffer> allocate(uint64_t bytes, uint32_t place, uint32_t peer) override {
    driver().select(index_);
    timers_.reset();
    return std::make_unique<Memory>(bytes, place, index_, peer);
  }

  void write(Buffer& buffer, uint64_t offset_bytes, std::span<const std::byte> from) override {
    std::byte* to = memory_of(buffer).part(offset_bytes, from.size());
    const auto staging = borrow_staging();
    if (memory_of(buffer).on_host()) {
      std::ranges::copy(from, to);
    } else {
      staging->write(to, from);
    }
  }

  void read(Buffer& buffer, uint64_t offset_bytes, std::span<std::byte> to) override {
    const std::byte* from = memory_of(buffer).part(offset_bytes, to.size());
    const auto staging = borrow_staging();
    if (memory_of(buffer).on_host()) {
      std::copy_n(from, to.size(), to.begin());
    } else {
      staging->read(from, to);
    }
  }

  void sync() override {
    timers_.before_waiting();
    driver().select(index_);
    driver().synchronise();
  }

  void flush_caches() override {
    if (!flush_) {
      if (properties_.cache_bytes == 0) {
        throw Unsupported("the size of this device's cache is unknown; use `cache: warm`");
      }
      flush_buffer_ = allocate_on_current_device(flush_bytes(properties_));
      flush_.emplace("assay_flush", flush_source, properties_);
    }
    driver().release_persisting_lines();
    flush_->launch(flush_bytes(properties_) / flush_block_bytes, flush_threads, stream_.get(),
                   flush_buffer_.get());
  }

  uint64_t free_bytes() override {
    const uint64_t bytes = driver().free_bytes();
    return flush_ ? bytes : bytes - std::min(bytes, flush_bytes(properties_));
  }

  void* native_buffer(Buffer& buffer) noexcept override { return memory_of(buffer).address(); }
  void* native_handle(std::string_view name) noexcept override {
    if (name == "index") return &index_;
    return name == "queue" ? stream_.get() : nullptr;
  }

  void copy(Buffer& to, uint64_t to_offset_bytes, Buffer& from, uint64_t from_offset_bytes,
            uint64_t bytes) override {
    const Memory& target = memory_of(to);
    const Memory& source = memory_of(from);
    // The driver makes these with the calling thread, which may have to wait for the stream.
    const bool waits = target.place() == ASSAY_PLACE_PAGEABLE ||
                       source.place() == ASSAY_PLACE_PAGEABLE ||
                       (target.on_host() && source.on_host());
    if (waits) timers_.before_host_copy();
    if (bytes > 0) timers_.before_command();
    driver().copy(target.part(to_offset_bytes, bytes), source.part(from_offset_bytes, bytes), bytes,
                  stream_.get());
  }

  std::unique_ptr<Kernel> compile(const assay_source& source) override {
    driver().select(index_);
    timers_.reset();
    return std::make_unique<LoadedKernel>(source, properties_);
  }

  void launch(Kernel& kernel, const assay_launch& launch) override {
    size_t count = 0;
    while (launch.arguments != nullptr && launch.arguments[count] != nullptr) ++count;
    pointers_.resize(count);
    arguments_.resize(count);
    for (size_t at = 0; at < count; ++at) {
      const assay_argument argument = whole(launch.arguments[at]);
      if (argument.buffer == nullptr) {
        arguments_[at] = const_cast<void*>(argument.scalar);
        continue;
      }
      const Memory& memory = memory_of(*argument.buffer);
      if (memory.place() == ASSAY_PLACE_PAGEABLE) {
        throw Unsupported("a kernel cannot reach pageable host memory");
      }
      pointers_[at] = memory.part(argument.offset_bytes, argument.bytes);
      arguments_[at] = &pointers_[at];
    }
    timers_.before_command();
    static_cast<LoadedKernel&>(kernel).launch(launch, arguments_.data(), stream_.get());
  }

  uint32_t index() const { return index_; }
  Timers& timers() { return timers_; }

 private:
  StagingBuffers::Loan borrow_staging() {
    driver().select(index_);
    return staging_.borrow([this] { sync(); });
  }

  uint32_t index_;
  Properties properties_;
  Owned stream_;
  Timers timers_;
  StagingBuffers staging_;
  Owned flush_buffer_;
  std::optional<InternalKernel> flush_;
  std::vector<void*> pointers_;  // These two are kept so that a launch allocates nothing.
  std::vector<void*> arguments_;
};

class CountingGpu final : public Gpu, public HasCounters {
 public:
  using Gpu::Gpu;

  Value count(const std::vector<std::string>& names, const Spans& spans) override {
    timers().reset();
    return vendor_count({index(), names, spans, [&] { return median_ns(spans); }});
  }

 private:
  std::optional<double> median_ns(const Spans& spans) {
    std::optional<double> median;
    for (const auto timer : {&Timers::by_trace, &Timers::by_events}) {
      try {
        std::array<double, 5> times_ns{};
        (timers().*timer)(spans, times_ns);
        std::ranges::sort(times_ns);
        median = times_ns[times_ns.size() / 2];
        break;
      } catch (const Error& error) {
        if (error.status() == ASSAY_FAILED) throw;
        sync();
      }
    }
    timers().reset();
    return median;
  }
};

template <class Derived, auto Method>
void time_by(Derived& gpu, const Spans& spans, std::span<double> times_ns) {
  (gpu.timers().*Method)(spans, times_ns);
}

template <class Derived>
void offer(Plugin& plugin, const char* name, const char* help, const VendorFeatures& features) {
  constexpr double trace_resolution_ns = 32;
  constexpr double event_resolution_ns = 500;
  BackendInfo<Derived> info{
      .name = name,
      .help = help,
      .facts = {text_field("architecture", "what kernels are compiled for"),
                integer_field("max_block_threads", "the most threads in a block"),
                integer_field("shared_bytes", "the most shared memory for a block").unit("bytes")},
      .timers = {{"trace", "the device's record of each kernel and copy, on any stream",
                  trace_resolution_ns, time_by<Derived, &Timers::by_trace>},
                 {"graph", "events around the replay of a captured graph", event_resolution_ns,
                  time_by<Derived, &Timers::by_graph>},
                 {"events", "events around work that was queued while the stream was blocked",
                  event_resolution_ns, time_by<Derived, &Timers::by_events>},
                 {"ungated", "events around work as it is launched, launching included",
                  event_resolution_ns, time_by<Derived, &Timers::by_ungated_events>}},
      .languages = {name},
      .counters = features.counting.usual};
  info.facts.insert(info.facts.end(), features.facts.begin(), features.facts.end());
  if (features.tracer == nullptr) info.timers.erase(info.timers.begin());
  assay::add_backend<Derived>(plugin, std::move(info));
}

}  // namespace

void add_backend(Plugin& plugin, const char* name, const char* help,
                 const VendorFeatures& features) {
  vendor_tracer = features.tracer;
  vendor_count = features.counting.count;
  (vendor_count != nullptr ? offer<CountingGpu> : offer<Gpu>)(plugin, name, help, features);
}

}  // namespace assay::gpu
