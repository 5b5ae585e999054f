// Two GPUs whose clock is a counter, so that every time is known exactly. Their buffers are not
// addresses, their work waits in a queue, and they compile nothing.
//
// The workload `tick` adds 1 to an in-out tensor, and takes `ns` on that clock. It takes as long on
// the wall clock, times TOY_WALL_FACTOR. With TOY_KEEPS set, it takes a fiftieth of that on the
// input of the call before. With TOY_REHEARSES, the timers run it once before they time it.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <functional>

#include <sched.h>
#include <unistd.h>

#include <assay/backend.hpp>
#include <assay/solution.hpp>
#include <assay/workload.hpp>

#ifndef FIFTHS
#define FIFTHS 5
#endif

namespace {

using assay::Value;

void spin(double time_ns) {
  static const char* const factor = std::getenv("TOY_WALL_FACTOR");
  if (factor != nullptr) time_ns *= std::strtod(factor, nullptr);
  const auto end =
      std::chrono::steady_clock::now() + std::chrono::duration<double, std::nano>(time_ns);
  while (std::chrono::steady_clock::now() < end) continue;
}

struct Bytes : assay::Buffer {
  std::vector<std::byte> data;
};

struct Toy final : assay::Device,
                   assay::HasQueue,
                   assay::HasFlush,
                   assay::HasMemory,
                   assay::HasNative {
  static constexpr uint64_t memory_bytes = 1 << 20;
  static constexpr double chore_ns = 1e6;  // A flush, or a copy.

  static Value::List list() {
    const Value facts = Value::Map{
        {"name", "Toy"},       {"kind", std::getenv("TOY_IS_CPU") != nullptr ? "cpu" : "gpu"},
        {"cache_bytes", 1024}, {"compute_units", 4},
        {"peak_gbps", 10},     {"peak_gflops_f32", 100}};
    Value::List devices{facts, facts};
    // With TOY_NODE set, they are the cards of a node of that name.
    for (size_t index = 0; std::getenv("TOY_NODE") != nullptr && index < devices.size(); ++index) {
      devices[index].set("uuid", std::getenv("TOY_NODE") + ("-" + std::to_string(index)));
      devices[index].set("pci", "0000:0" + std::to_string(index) + ":00.0");
      devices[index].set("driver", "580.65.06 (Toy 13.0)");
      devices[index].set("memory_bytes", memory_bytes);
      devices[index].set("pcie_width", 16 >> index);
    }
    return devices;
  }

  Toy(uint32_t index, const Value& /*options*/) : slowness(index + 1) {
    if (const char* more = std::getenv("TOY_SLOWNESS")) slowness *= std::strtod(more, nullptr);
    if (index == 1 && std::getenv("TOY_BROKEN") != nullptr)
      throw assay::Failed("it fell off the bus");
  }

  std::unique_ptr<assay::Buffer> allocate(uint64_t bytes, uint32_t /*place*/,
                                          uint32_t /*peer*/) override {
    auto buffer = std::make_unique<Bytes>();
    buffer->data.resize(bytes);
    return buffer;
  }
  void write(assay::Buffer& buffer, uint64_t offset_bytes,
             std::span<const std::byte> from) override {
    drain();
    clock_ns += chore_ns;
    std::memcpy(at(buffer, offset_bytes), from.data(), from.size());
  }
  void read(assay::Buffer& buffer, uint64_t offset_bytes, std::span<std::byte> to) override {
    drain();
    std::memcpy(to.data(), at(buffer, offset_bytes), to.size());
  }
  void sync() override { drain(); }
  void flush_caches() override {
    ++flushes;
    queue.emplace_back([this] { clock_ns += chore_ns; });
  }
  uint64_t free_bytes() override {
    return memory_bytes / (std::getenv("TOY_TAKEN") != nullptr ? 2 : 1);
  }
  void* native_buffer(assay::Buffer& buffer) noexcept override { return &buffer; }
  void* native_handle(std::string_view /*name*/) noexcept override { return this; }

  static std::byte* at(assay::Buffer& buffer, uint64_t offset_bytes) {
    return &static_cast<Bytes&>(buffer).data.at(offset_bytes);
  }
  void drain() {
    deepest_queue = std::max(deepest_queue, queue.size());
    for (const auto& work : std::exchange(queue, {})) work();
  }

  /// Each span costs `overhead_ns` besides its work.
  void time(const assay::Spans& spans, std::span<double> times_ns, double overhead_ns) {
    if (std::getenv("TOY_REHEARSES") != nullptr) spans.enqueue();
    for (double& time_ns : times_ns) {
      spans.prepare();
      drain();
      const double start_ns = clock_ns;
      spans.enqueue();
      drain();
      time_ns = clock_ns - start_ns + overhead_ns;
    }
  }

  double slowness;
  double clock_ns = 0;
  uint64_t flushes = 0;
  size_t deepest_queue = 0;
  std::vector<std::function<void()>> queue;
};

struct Tick : assay::Problem {
  explicit Tick(const Value& params) {
    if (params["n"].count() == 13) throw assay::Invalid("n is unlucky; choose another");
    if (params["in_out"].flag()) {
      tensors = {assay::make_tensor("x", ASSAY_ROLE_IN_OUT, ASSAY_F32, {params["n"].count()})};
    }
    if (params["on_host"].flag()) tensors.at(0).place = ASSAY_PLACE_PAGEABLE;
    flops = params["flops"].count();
    read_bytes = write_bytes = params["n"].count() * sizeof(float);
  }

  void fill(uint64_t /*pattern*/, uint64_t seed, const assay_elements& into) const override {
    for (uint64_t i = 0; i < into.count; ++i) {
      static_cast<float*>(into.data)[i] = static_cast<float>((seed + into.first + i) % 1000);
    }
  }

  assay::Checked check(const assay::Evidence& evidence) const override {
    std::vector<double> given(assay::element_count(tensors[0]));
    std::vector<double> found(given.size());
    evidence.input(0, 0, given);
    evidence.output(0, 0, found);
    for (double& each : given) ++each;
    if (found != given) throw assay::Wrong("x was not raised by exactly 1");
    return {"every element"};
  }

  Value metrics(double time_ns) const override { return Value::Map{{"tick_ns", time_ns}}; }
};

template <int Slowness, uint64_t Flags = 0>
class Ticker : public assay::Operation {
 public:
  static Value accept(const assay::Job& /*job*/) {
    return Value::Map{{"delay", Value::List{1, 3, 1024}}};
  }

  Ticker(const assay::Job& job, const Value& knobs)
      : toy_(*static_cast<Toy*>(job.native_handle("queue"))),
        x_(job.find("x")),
        time_ns_(job.params()["ns"].real() * knobs["delay"].real() * Slowness * toy_.slowness *
                 FIFTHS / 5) {
    flags = Flags;
    job.workspace(100);
  }

  void enqueue() override {
    toy_.queue.emplace_back([this] {
      std::span<float> x;
      if (x_ != nullptr) {
        x = {reinterpret_cast<float*>(Toy::at(*x_->buffer, x_->offset_bytes)),
             assay::element_count(*x_)};
      }
      const double time_ns = keeps_ && std::ranges::equal(x, kept_) ? time_ns_ / 50 : time_ns_;
      if (keeps_) kept_.assign(x.begin(), x.end());
      toy_.clock_ns += time_ns;
      spin(time_ns);
      for (float& each : x) ++each;
    });
  }

  Value metrics() override {
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    return Value::Map{{"cpus", CPU_COUNT(&cpus)},
                      {"process", getpid()},
                      {"flushes", toy_.flushes},
                      {"deepest_queue", toy_.deepest_queue}};
  }

 private:
  Toy& toy_;
  const assay::Tensor* x_;
  double time_ns_;
  bool keeps_ = std::getenv("TOY_KEEPS") != nullptr;
  std::vector<float> kept_;
};

/// Its best `tile` is n, and it takes one unit more for each doubling away from that. Compiling
/// ahead appends the tile to the file TOY_COMPILED, or crashes if that is "crash".
struct Shaped : Ticker<1> {
  static Value accept(const assay::Job& /*job*/) {
    return Value::Map{{"tile", Value::List{1, 2, 4, 8, 16, 32, 64, 128, 256}}};
  }
  static void compile(const assay::Job& /*job*/, const Value& knobs) {
    const char* file = std::getenv("TOY_COMPILED");
    if (file == nullptr) return;
    if (std::string_view(file) == "crash") std::abort();
    std::ofstream(file, std::ios::app) << knobs["tile"].integer() << '\n';
  }

  Shaped(const assay::Job& job, const Value& knobs)
      : Ticker(job, Value::Map{{"delay", 1 + std::abs(std::log2(knobs["tile"].real() /
                                                                job.params()["n"].real()))}}) {}
};

void time_exactly(Toy& toy, const assay::Spans& spans, std::span<double> times_ns) {
  if ((spans.operation_flags() & ASSAY_OPERATION_SYNCHRONISES) != 0)
    throw assay::Unsupported("it waits");
  toy.time(spans, times_ns, 0);
}

void time_roughly(Toy& toy, const assay::Spans& spans, std::span<double> times_ns) {
  toy.time(spans, times_ns, 40);
}

template <class Operation>
void offer(assay::Plugin& plugin, const char* name) {
  assay::add_solution<Operation>(plugin, {.name = name,
                                          .help = "",
                                          .workload = "tick",
                                          .backend = "toy",
                                          .metrics = {assay::integer_field("flushes", "")}});
}

}  // namespace

ASSAY_PLUGIN(plugin) {
  assay::add_backend<Toy>(plugin, {.name = "toy",
                                   .help = "",
                                   .timers = {{"exact", "", 0, time_exactly},
                                              {"rough", "", 0, time_roughly},
                                              {"coarse", "", 1, time_exactly}}});
  assay::add_workload<Tick>(plugin, {.name = "tick",
                                     .help = "",
                                     .params = {assay::size_field("n", "").fallback("500"),
                                                assay::integer_field("ns", "").fallback("1000"),
                                                assay::integer_field("flops", "").fallback("n"),
                                                assay::bool_field("in_out", "").fallback("true"),
                                                assay::bool_field("on_host", "")},
                                     .metrics = {assay::real_field("tick_ns", "")},
                                     .shape = [](uint64_t elements) -> Value {
                                       return Value::Map{{"n", elements}, {"ns", 1}};
                                     }});
  offer<Ticker<2>>(plugin, "slow");
  offer<Ticker<1>>(plugin, "fast");
  offer<Ticker<1, ASSAY_OPERATION_SYNCHRONISES>>(plugin, "waiting");
  // Only on request, as other tests count the solutions.
  if (std::getenv("TOY_SHAPED") != nullptr) offer<Shaped>(plugin, "shaped");
}
