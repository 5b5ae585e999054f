// The cpu backend: the host's processors, as one device.
#include <algorithm>
#include <cstring>
#include <set>

#include <fmt/core.h>

#include <assay/backend.hpp>
#include <assay/tensor.hpp>

#include "common/text.hpp"
#include "common/words.hpp"
#include "counters.hpp"
#include "evict.hpp"
#include "limits.hpp"
#include "pages.hpp"
#include "processor.hpp"
#include "thread_pool.hpp"

namespace assay::cpu {
namespace {

constexpr uint64_t most_threads = 8192;

/// A quota is rounded down, because threads that overrun it are stopped in the middle of a sample.
uint64_t default_threads(const Limits& limits) {
  const uint64_t cpus = this_processor().cpus.size();
  const auto quota = limits.cpu_quota();
  return quota ? std::clamp<uint64_t>(static_cast<uint64_t>(*quota), 1, cpus) : cpus;
}

ThreadPool start_threads(const Value& options, const Limits& limits) {
  const uint64_t room = default_threads(limits);
  const uint64_t count = options["threads"].otherwise(room).count();
  if (count < 1 || count > most_threads) {
    throw Invalid(fmt::format("threads must be from 1 to {}", most_threads));
  }
  if (count > room) {
    warn(
        fmt::format("{} threads share the {} that this process may use, so times include their "
                    "waiting; lower `threads`",
                    count, counted(room, "CPU")));
  }
  const std::vector<uint32_t>& order = this_processor().cpus;
  std::vector<uint32_t> cpus(count);
  for (size_t thread = 0; thread < count; ++thread) cpus[thread] = order[thread % order.size()];
  return {std::move(cpus), count > room};
}

class Cpu : public Device,
            public HasThreads,
            public HasNative,
            public HasMemory,
            public HasFlush,
            public HasCopy,
            public HasCounters {
 public:
  static Value::List list() {
    const Processor& processor = this_processor();
    const Limits limits;
    Value facts = Value::Map{{"name", processor.name.empty() ? "CPU" : processor.name},
                             {"kind", "cpu"},
                             {"threads", default_threads(limits)},
                             {"alignment", 64}};
    const auto set_if_known = [&](const char* name, const Value& fact) {
      if (fact != Value(0) && fact != Value("")) facts.set(name, fact);
    };
    set_if_known("vendor", processor.vendor);
    set_if_known("memory_bytes", limits.memory_bytes().value_or(0));
    set_if_known("cache_bytes", processor.last_level_bytes);
    set_if_known("compute_units", processor.cores);
    set_if_known("cpus", processor.cpus.size());
    set_if_known("sockets", processor.sockets);
    set_if_known("numa_nodes", processor.numa_nodes);
    set_if_known("l1_bytes", processor.level_bytes[0]);
    set_if_known("l2_bytes", processor.level_bytes[1]);
    set_if_known("l3_bytes", processor.level_bytes[2]);
    set_if_known("instruction_sets", processor.instruction_sets);
    if (const auto quota = limits.cpu_quota()) facts.set("cpu_quota", *quota);
    return {facts};
  }

  Cpu(uint32_t index, const Value& options) : threads_(start_threads(options, limits_)) {
    if (index != 0) throw Unavailable("the cpu backend has one device, number 0");
  }

  std::unique_ptr<Buffer> allocate(uint64_t bytes, uint32_t place, uint32_t /*peer*/) override {
    if (place > ASSAY_PLACE_PINNED) throw Unsupported("the cpu backend has no peer device");
    const uint64_t left = bytes >= huge_page_bytes ? limits_.spare_bytes().value_or(bytes) : bytes;
    if (bytes > left) {
      throw Unsupported(fmt::format("a buffer needs {} of memory, and {} is free",
                                    bytes_text(bytes), bytes_text(left)));
    }
    auto buffer = std::make_unique<HostBuffer>(bytes, live_);
    if (buffer->pages.mapped()) touch(buffer->pages.bytes());
    return buffer;
  }

  void write(Buffer& buffer, uint64_t offset_bytes, std::span<const std::byte> from) override {
    std::copy(from.begin(), from.end(), part_of(buffer, offset_bytes, from.size()));
  }

  void read(Buffer& buffer, uint64_t offset_bytes, std::span<std::byte> to) override {
    std::copy_n(part_of(buffer, offset_bytes, to.size()), to.size(), to.begin());
  }

  void copy(Buffer& to, uint64_t to_offset_bytes, Buffer& from, uint64_t from_offset_bytes,
            uint64_t bytes) override {
    std::byte* target = part_of(to, to_offset_bytes, bytes);
    const std::byte* source = part_of(from, from_offset_bytes, bytes);
    if (&to == &from) {
      std::memmove(target, source, bytes);
      return;
    }
    in_parallel(bytes,
                [&](uint64_t at, uint64_t count) { std::memcpy(target + at, source + at, count); });
  }

  void flush_caches() override {
    if (!can_evict) throw Unsupported("`cache: cold` needs an x86-64 or 64-bit Arm processor");
    for (const Pages* pages : live_) {
      const std::span<std::byte> bytes = pages->bytes();
      in_parallel(bytes.size(),
                  [&](uint64_t at, uint64_t count) { evict(bytes.subspan(at, count)); });
    }
  }

  uint64_t free_bytes() override {
    if (const auto bytes = limits_.spare_bytes()) return *bytes;
    throw Failed("cannot read /proc/meminfo; check that /proc is mounted");
  }

  void* native_buffer(Buffer& buffer) noexcept override { return bytes_of(buffer).data(); }
  void* native_handle(std::string_view /*name*/) noexcept override { return nullptr; }

  void run(uint32_t count, ThreadPool::Task task, void* context) noexcept override {
    threads_.run(count, task, context);
  }
  uint32_t cpu_of(uint32_t thread) noexcept override { return threads_.cpu_of(thread); }

  Value count(const std::vector<std::string>& names, const Spans& spans) override {
    return count_events(names, spans, threads_);
  }

 private:
  struct HostBuffer : Buffer {
    HostBuffer(uint64_t bytes, std::set<const Pages*>& all) : pages(bytes), live(all) {
      live.insert(&pages);
    }
    ~HostBuffer() override { live.erase(&pages); }

    Pages pages;
    std::set<const Pages*>& live;
  };

  static std::span<std::byte> bytes_of(Buffer& buffer) {
    return static_cast<HostBuffer&>(buffer).pages.bytes();
  }

  static std::byte* part_of(Buffer& buffer, uint64_t offset, uint64_t count) {
    const std::span<std::byte> bytes = bytes_of(buffer);
    if (offset > bytes.size() || count > bytes.size() - offset) {
      throw Failed("a copy reaches past the end of its buffer");
    }
    return bytes.data() + offset;
  }

  /// Gives `body` one run of whole pages on each thread for which there is enough to do.
  template <class Body>
  void in_parallel(uint64_t bytes, const Body& body) {
    constexpr uint64_t least_bytes = 32 * page_bytes;
    const uint64_t count = std::clamp<uint64_t>(bytes / least_bytes, 1, threads_.size());
    const uint64_t each = round_up(ceil_div(bytes, count), page_bytes);
    auto task = [&](uint32_t thread) {
      const uint64_t at = std::min(thread * each, bytes);
      body(at, std::min(each, bytes - at));
    };
    const auto call = [](void* context, uint32_t thread) {
      (*static_cast<decltype(task)*>(context))(thread);
    };
    threads_.run(static_cast<uint32_t>(count), call, &task);
  }

  /// A page lies on the NUMA node that first writes it, and kernels split tensors in the same way.
  void touch(std::span<std::byte> bytes) {
    in_parallel(bytes.size(), [&](uint64_t at, uint64_t count) {
      for (uint64_t page = at; page < at + count; page += page_bytes) bytes[page] = std::byte{};
    });
  }

  Limits limits_;
  ThreadPool threads_;
  std::set<const Pages*> live_;
};

}  // namespace
}  // namespace assay::cpu

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_backend<cpu::Cpu>(
      plugin,
      {.name = "cpu",
       .help = "The host's processors, with pinned threads",
       .facts = {integer_field("cpus", "hardware threads in the process's affinity mask"),
                 real_field("cpu_quota", "CPUs' worth of time that its control groups allow"),
                 integer_field("sockets", "packages that those CPUs lie in"),
                 integer_field("numa_nodes", "NUMA nodes that it may allocate on"),
                 integer_field("l1_bytes", "one level 1 data cache").unit("bytes"),
                 integer_field("l2_bytes", "one level 2 cache").unit("bytes"),
                 integer_field("l3_bytes", "one level 3 cache").unit("bytes"),
                 text_field("instruction_sets", "the vector extensions that it runs")},
       .counters = cpu::usual_counters()});
}
