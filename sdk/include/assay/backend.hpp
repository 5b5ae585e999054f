// Writing a backend in C++: derive one class from Device, and from each ability that it has.
// backend.h and abilities/ hold the contract of each function.
#pragma once

#include <memory>
#include <span>

#include <assay/abilities/compiler.h>
#include <assay/abilities/copy.h>
#include <assay/abilities/counters.h>
#include <assay/abilities/flush.h>
#include <assay/abilities/memory.h>
#include <assay/abilities/native.h>
#include <assay/abilities/threads.h>
#include <assay/abilities/timers.h>
#include <assay/backend.h>
#include <assay/error.hpp>
#include <assay/plugin.hpp>
#include <assay/schema.hpp>

/// A backend's buffers and kernels derive from these. Releasing one deletes it.
struct assay_buffer {
  virtual ~assay_buffer() = default;
};
struct assay_kernel {
  virtual ~assay_kernel() = default;
  /// As compiler.h describes them, or null.
  virtual assay::Value parameters() const { return {}; }
};

namespace assay {

using Buffer = assay_buffer;
using Kernel = assay_kernel;

/// The derived class also has a constructor `(uint32_t index, const Value& options)`, which opens
/// the device, and `static Value::List list()`, which returns each device's facts.
struct Device {
  virtual ~Device() = default;
  virtual std::unique_ptr<Buffer> allocate(uint64_t bytes, uint32_t place, uint32_t peer) = 0;
  virtual void write(Buffer& buffer, uint64_t offset_bytes, std::span<const std::byte> from) = 0;
  virtual void read(Buffer& buffer, uint64_t offset_bytes, std::span<std::byte> to) = 0;
};

/// Its work goes on after the call that enqueued it.
struct HasQueue {
  virtual void sync() = 0;
};
struct HasFlush {
  virtual void flush_caches() = 0;
};
struct HasMemory {
  virtual uint64_t free_bytes() = 0;
};
struct HasNative {
  virtual void* native_buffer(Buffer& buffer) noexcept = 0;
  virtual void* native_handle(std::string_view name) noexcept = 0;
};
struct HasCopy {
  virtual void copy(Buffer& to, uint64_t to_offset_bytes, Buffer& from, uint64_t from_offset_bytes,
                    uint64_t bytes) = 0;
};
struct HasThreads {
  virtual void run(uint32_t count, void (*task)(void*, uint32_t), void* context) noexcept = 0;
  virtual uint32_t cpu_of(uint32_t thread) noexcept = 0;
};
struct HasCompiler {
  virtual std::unique_ptr<Kernel> compile(const assay_source& source) = 0;
  virtual void launch(Kernel& kernel, const assay_launch& launch) = 0;
};

/// The spans that a timer is asked for. A failure of the host's passes through as an exception.
class Spans {
 public:
  explicit Spans(const assay_spans* spans) : spans_(whole(spans)) {}

  uint64_t count() const { return spans_.count; }
  uint64_t operation_flags() const { return spans_.operation_flags; }
  bool prepares() const { return spans_.prepare != nullptr; }
  void prepare() const {
    if (spans_.prepare != nullptr) pass_on(spans_.prepare(spans_.context));
  }
  void enqueue() const { pass_on(spans_.enqueue(spans_.context)); }

 private:
  static void pass_on(assay_status status) {
    if (status != ASSAY_OK) throw Error(status, "the timed operation failed");
  }
  assay_spans spans_;
};

struct HasCounters {
  virtual Value count(const std::vector<std::string>& names, const Spans& spans) = 0;
};

template <class Derived>
struct TimerInfo {
  const char* name;
  const char* help;
  double resolution_ns;
  void (*time)(Derived& device, const Spans& spans, std::span<double> times_ns);
};

template <class Derived>
struct BackendInfo {
  const char* name;
  const char* help;
  std::vector<Field> facts{};
  std::vector<TimerInfo<Derived>> timers{};  ///< The most exact first.
  std::vector<const char*> languages{};      ///< With HasCompiler.
  std::vector<Field> counters{};             ///< With HasCounters: the usual ones.
};

namespace detail {

template <class Derived>
class BackendTables {
 public:
  explicit BackendTables(BackendInfo<Derived> info) : info_(std::move(info)), facts_(info_.facts) {
    add_core();
    add_timers();
    add_abilities();
    if constexpr (std::derived_from<Derived, HasCompiler>) add_compiler();
    if constexpr (std::derived_from<Derived, HasCounters>) add_counters();
  }

  const assay_backend* get() const { return &backend_; }

 private:
  using Sink = const assay_sink*;
  static Derived& self(assay_device* device) { return *reinterpret_cast<Derived*>(device); }

  void add_core() {
    backend_.size = sizeof backend_;
    backend_.data = this;
    backend_.name = info_.name;
    backend_.help = info_.help;
    backend_.facts = facts_.get();
    backend_.list_devices = [](void*, Sink sink) {
      return guarded(sink, [&] { give(sink, Derived::list()); });
    };
    backend_.open = [](void*, uint32_t index, const assay_value* options, assay_device** device,
                       Sink sink) {
      return guarded(sink, [&] {
        *device = reinterpret_cast<assay_device*>(new Derived(index, copy_of(options)));
      });
    };
    backend_.close = [](assay_device* device) { delete &self(device); };
    backend_.allocate = [](assay_device* device, uint64_t bytes, uint32_t place, uint32_t peer,
                           Buffer** buffer, Sink sink) {
      return guarded(sink, [&] { *buffer = self(device).allocate(bytes, place, peer).release(); });
    };
    backend_.release = [](assay_device*, Buffer* buffer) { delete buffer; };
    backend_.write = [](assay_device* device, Buffer* buffer, uint64_t offset, const void* from,
                        uint64_t bytes, Sink sink) {
      const std::span source(static_cast<const std::byte*>(from), bytes);
      return guarded(sink, [&] { self(device).write(*buffer, offset, source); });
    };
    backend_.read = [](assay_device* device, Buffer* buffer, uint64_t offset, void* to,
                       uint64_t bytes, Sink sink) {
      const std::span target(static_cast<std::byte*>(to), bytes);
      return guarded(sink, [&] { self(device).read(*buffer, offset, target); });
    };
    if constexpr (std::derived_from<Derived, HasQueue>) {
      backend_.sync = [](assay_device* device, Sink sink) {
        return guarded(sink, [&] { self(device).sync(); });
      };
    }
    backend_.ability = [](void* data, const char* name) -> const void* {
      for (const auto& [known, table] : static_cast<BackendTables*>(data)->abilities_) {
        if (known == name) return table;
      }
      return nullptr;
    };
  }

  void add_timers() {
    const auto time = [](void* data, assay_device* device, const assay_spans* spans,
                         double* times_ns, Sink sink) {
      const auto& timer = *static_cast<TimerInfo<Derived>*>(data);
      return guarded(sink, [&] {
        timer.time(self(device), Spans(spans), {times_ns, spans->count});
      });
    };
    for (auto& timer : info_.timers) {
      timers_.push_back(
          {sizeof(assay_timer), &timer, timer.name, timer.help, timer.resolution_ns, time});
    }
    for (const assay_timer& timer : timers_) timer_list_.push_back(&timer);
    timer_list_.push_back(nullptr);
    static const assay_timers table{sizeof table, timer_list_.data()};
    abilities_.emplace_back(ASSAY_TIMERS, &table);
  }

  void add_abilities() {
    if constexpr (std::derived_from<Derived, HasFlush>) {
      const auto flush = [](assay_device* device, Sink sink) {
        return guarded(sink, [&] { self(device).flush_caches(); });
      };
      static const assay_flush table{sizeof table, flush};
      abilities_.emplace_back(ASSAY_FLUSH, &table);
    }
    if constexpr (std::derived_from<Derived, HasMemory>) {
      const auto free_bytes = [](assay_device* device, uint64_t* bytes, Sink sink) {
        return guarded(sink, [&] { *bytes = self(device).free_bytes(); });
      };
      static const assay_memory table{sizeof table, free_bytes};
      abilities_.emplace_back(ASSAY_MEMORY, &table);
    }
    if constexpr (std::derived_from<Derived, HasNative>) {
      static const assay_native table{
          sizeof table,
          [](assay_device* device, Buffer* buffer) { return self(device).native_buffer(*buffer); },
          [](assay_device* device, const char* name) { return self(device).native_handle(name); }};
      abilities_.emplace_back(ASSAY_NATIVE, &table);
    }
    if constexpr (std::derived_from<Derived, HasCopy>) {
      const auto copy = [](assay_device* device, Buffer* to, uint64_t to_offset, Buffer* from,
                           uint64_t from_offset, uint64_t bytes, Sink sink) {
        return guarded(sink, [&] { self(device).copy(*to, to_offset, *from, from_offset, bytes); });
      };
      static const assay_copy table{sizeof table, copy};
      abilities_.emplace_back(ASSAY_COPY, &table);
    }
    if constexpr (std::derived_from<Derived, HasThreads>) {
      static const assay_threads table{
          sizeof table,
          [](assay_device* device, uint32_t count, void (*task)(void*, uint32_t), void* context) {
            self(device).run(count, task, context);
          },
          [](assay_device* device, uint32_t thread) { return self(device).cpu_of(thread); }};
      abilities_.emplace_back(ASSAY_THREADS, &table);
    }
  }

  void add_compiler() {
    info_.languages.push_back(nullptr);
    static const assay_compiler table{
        sizeof table, info_.languages.data(),
        [](assay_device* device, const assay_source* source, Kernel** kernel, Sink sink) {
          return guarded(sink, [&] {
            std::unique_ptr<Kernel> compiled = self(device).compile(whole(source));
            give(sink, compiled->parameters());
            *kernel = compiled.release();
          });
        },
        [](assay_device* device, Kernel* kernel, const assay_launch* launch, Sink sink) {
          return guarded(sink, [&] { self(device).launch(*kernel, whole(launch)); });
        },
        [](assay_device*, Kernel* kernel) { delete kernel; }};
    abilities_.emplace_back(ASSAY_COMPILER, &table);
  }

  void add_counters() {
    const auto count = [](assay_device* device, const char* const* names, const assay_spans* spans,
                          Sink sink) {
      return guarded(sink, [&] {
        const auto list = listed(names);
        give(sink, self(device).count({list.begin(), list.end()}, Spans(spans)));
      });
    };
    static const Schema usual(info_.counters);
    static const assay_counters table{sizeof table, usual.get(), count};
    abilities_.emplace_back(ASSAY_COUNTERS, &table);
  }

  BackendInfo<Derived> info_;
  Schema facts_;
  assay_backend backend_{};
  std::vector<assay_timer> timers_;
  std::vector<const assay_timer*> timer_list_;
  std::vector<std::pair<std::string_view, const void*>> abilities_;
};

}  // namespace detail

/// Offers `Derived` as a backend; once for each class.
template <std::derived_from<Device> Derived>
void add_backend(Plugin& plugin, BackendInfo<Derived> info) {
  static const detail::BackendTables<Derived> tables(std::move(info));
  plugin.add(ASSAY_BACKEND, tables.get());
}

}  // namespace assay
