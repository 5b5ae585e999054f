// A plugin of every role that is sound, but for the one flaw that the variable FLAW names.
#include <chrono>
#include <functional>
#include <thread>

#include <assay/backend.hpp>
#include <assay/reporter.hpp>
#include <assay/sensors.hpp>
#include <assay/solution.hpp>
#include <assay/workload.hpp>

#include "common/definer.hpp"

namespace {

using assay::Value;

bool has(std::string_view flaw) {
  const char* chosen = std::getenv("FLAW");
  return chosen != nullptr && chosen == flaw;
}

bool is_slow() { return has("slow") || has("slow, with a bad last tile"); }

struct Bytes : assay::Buffer {
  std::vector<std::byte> data;
};

/// Its work is done only when something waits for it.
struct Lazy final : assay::Device, assay::HasQueue, assay::HasNative {
  static Value::List list() {
    if (has("no device")) throw assay::Unavailable("its driver is not installed");
    Value facts = Value::Map{{"name", "Lazy"}, {"kind", has("kind") ? "fpga" : "other"}};
    if (has("undeclared fact")) facts.set("colour", "blue");
    return {facts};
  }

  Lazy(uint32_t /*index*/, const Value& /*options*/) {
    if (has("does not open")) throw assay::Failed("it is locked");
    if (has("stalls")) std::this_thread::sleep_for(std::chrono::minutes(1));
  }

  std::unique_ptr<assay::Buffer> allocate(uint64_t bytes, uint32_t place,
                                          uint32_t /*peer*/) override {
    if (place != ASSAY_PLACE_DEVICE && has("fails for a place"))
      throw assay::Failed("no such place");
    if (place != ASSAY_PLACE_DEVICE && has("gives no reason")) throw assay::Unsupported("");
    if (place != ASSAY_PLACE_DEVICE && !has("any place")) throw assay::Unsupported("no such place");
    if (has("small") && bytes > 1 << 20) throw assay::Unsupported("it has no room");
    auto buffer = std::make_unique<Bytes>();
    buffer->data.resize(bytes);
    return buffer;
  }
  void write(assay::Buffer& buffer, uint64_t offset_bytes,
             std::span<const std::byte> from) override {
    if (!has("early write")) drain();
    std::ranges::copy(from,
                      at(buffer, has("aligned writes") ? offset_bytes / 4 * 4 : offset_bytes));
  }
  void read(assay::Buffer& buffer, uint64_t offset_bytes, std::span<std::byte> to) override {
    if (!has("early read")) drain();
    std::copy_n(at(buffer, offset_bytes), to.size(), to.begin());
  }
  void sync() override {
    if (has("early sync") || has("early sync of short work") || has("no sync of a queue of one"))
      return;
    drain();
    if (has("distant")) std::this_thread::sleep_for(std::chrono::milliseconds(4));
  }
  void* native_buffer(assay::Buffer& buffer) noexcept override { return at(buffer, 0); }
  void* native_handle(std::string_view /*name*/) noexcept override { return this; }

  static std::byte* at(assay::Buffer& buffer, uint64_t offset_bytes) {
    return static_cast<Bytes&>(buffer).data.data() + offset_bytes;
  }
  void drain() {
    for (const auto& work : std::exchange(queue, {})) work();
  }

  std::vector<std::function<void()>> queue;
};

void time_spans(Lazy& device, const assay::Spans& spans, std::span<double> times_ns) {
  for (double& time_ns : times_ns) {
    spans.prepare();
    device.drain();
    const auto start = std::chrono::steady_clock::now();
    spans.enqueue();
    device.drain();
    time_ns =
        std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
    time_ns *= has("microseconds") ? 1e-3 : has("fast clock") ? 1.5 : 1;
  }
}

constexpr uint64_t count = 100;

/// y = gain x + lift, or the negative of that; but the first `kept` elements are copied.
struct Mirror : assay::Problem {
  explicit Mirror(const Value& params)
      : sign(params["negates"].flag() ? -1 : 1),
        gain(params["gain"].real()),
        lift(params["lift"].real()),
        kept(params["kept"].count()) {
    tensors = {assay::make_tensor("x", ASSAY_ROLE_IN, ASSAY_F32, {count}),
               assay::make_tensor("y", ASSAY_ROLE_OUT, ASSAY_F32, {count})};
  }

  void fill(uint64_t /*pattern*/, uint64_t seed, const assay_elements& into) const override {
    const uint64_t start =
        (has("deaf to the seed") ? 0 : seed % 997) + (has("deaf to first") ? 0 : into.first);
    for (uint64_t i = 0; i < into.count; ++i)
      static_cast<float*>(into.data)[i] = static_cast<float>(start + i + 1);
  }

  assay::Checked check(const assay::Evidence& evidence) const override {
    std::vector<double> given(has("short check") ? count - 1 : count);
    std::vector<double> found(given.size());
    evidence.input(0, 0, given);
    evidence.output(1, 0, found);
    for (size_t at = kept; at < given.size(); ++at) given[at] = sign * (gain * given[at] + lift);
    const auto is_near = [](double one, double other) {
      return std::abs(one - other) <= (has("loose check") ? 0.9 * std::abs(other) + 60 : 0);
    };
    if (!std::ranges::equal(found, given, is_near)) throw assay::Wrong("y is not as x");
    return {"every element"};
  }

  double sign;
  double gain;
  double lift;
  uint64_t kept;
};

class Mirrorer : public assay::Operation {
 public:
  static Value accept(const assay::Job& job) {
    if (job.params()["negates"].flag() && !has("accepts all"))
      throw assay::Unsupported("it cannot negate");
    if (has("declines all") || (has("needs a lid") && !job.params()["lid"].flag()))
      throw assay::Unsupported("it declines");
    return {};
  }

  Mirrorer(const assay::Job& job, const Value& /*knobs*/)
      : device_(*static_cast<Lazy*>(job.native_handle("queue"))),
        x_(job.address<float>("x")),
        y_(job.address<float>("y")),
        gain_(has("deaf to a real") ? 1 : job.params()["gain"].real()),
        lift_(has("deaf to a zero") ? 0 : job.params()["lift"].real()),
        kept_(job.params()["kept"].count()) {
    if (has("crashes on an integer") && kept_ > 0) std::abort();
    // With the usual gain and lift, what is kept is the same as what is not.
    if (has("deaf to a pair")) kept_ = 0;
  }

  void enqueue() override {
    if (has("no sync of a queue of one")) device_.drain();
    device_.queue.emplace_back([this] {
      for (uint64_t at = 0; at < count; ++at)
        y_[at] = at < kept_ ? x_[at] : static_cast<float>(gain_ * x_[at] + lift_);
      if (has("wrong answer")) y_[3] = 0;
      if (!has("early sync of short work"))
        return std::this_thread::sleep_for(std::chrono::milliseconds(1));
      const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(10);
      while (std::chrono::steady_clock::now() < end) continue;
    });
  }

 private:
  Lazy& device_;
  const float* x_;
  float* y_;
  double gain_;
  double lift_;
  uint64_t kept_;
};

/// Only for the devices that are slow or small, as its problems come in any size.
class Adder : public assay::Operation {
 public:
  static Value accept(const assay::Job& job) {
    if (job.params()["dtype"] != "f32") throw assay::Unsupported("it adds f32");
    return {};
  }

  Adder(const assay::Job& job, const Value& /*knobs*/)
      : device_(*static_cast<Lazy*>(job.native_handle("queue"))),
        a_(job.address<float>("a")),
        b_(job.address<float>("b")),
        c_(job.address<float>("c")),
        n_(job.params()["n"].count()) {}

  void enqueue() override {
    device_.queue.emplace_back([this] {
      std::transform(a_, a_ + n_, b_, c_, std::plus{});
      if (has("slow, with a bad last tile") && n_ > 256 && n_ % 256 != 0) c_[n_ - 1] = 99;
      if (is_slow()) std::this_thread::sleep_for(n_ * std::chrono::microseconds(21));
    });
  }

 private:
  Lazy& device_;
  const float* a_;
  const float* b_;
  float* c_;
  uint64_t n_;
};

class Lister : public assay::Report {
 public:
  Lister(assay::Output output, const Value& /*options*/) : output_(output) {}

  void event(std::string_view name, const Value& data) override {
    if (name == "novelty" && has("strict events")) throw assay::Failed("an unknown event");
    if (name != "result" || has("silent")) return;
    if (has("needs a time")) data["time_ns"]["median"].real();
    output_.write(data["id"].text());
  }

 private:
  assay::Output output_;
};

struct Thermometer : assay::Watch {
  explicit Thermometer(const Value& facts) {
    if (facts["name"] != "Lazy" && !has("watches all")) throw assay::Unsupported("it is another's");
  }
  Value read(const Value::List& /*our_processes*/) override {
    Value readings =
        Value::Map{{"rail", 0.8}, {"retries", has("counter falls") ? --retries : retries}};
    if (has("undeclared reading")) readings.set("colour", 3);
    if (has("reads text")) readings.set("rail", "high");
    return readings;
  }

  int retries = 9;
};

const void* define(const assay::Definition& definition, const Value& /*scope*/) {
  if (!has("defines all")) definition.allow_only({});
  return nullptr;
}

}  // namespace

ASSAY_PLUGIN(plugin) {
  if (has("empty")) return;
  assay::add_backend<Lazy>(
      plugin,
      {.name = "lazy", .help = "A device", .timers = {{"own", "Its clock", 1, time_spans}}});
  assay::add_workload<Mirror>(
      plugin,
      {.name = "mirror",
       .help = has("no help") ? "" : "A copy",
       .params = {
           assay::bool_field("negates", "Whether it does"), assay::bool_field("lid", "Nothing"),
           assay::real_field("gain", "Scales x").fallback("1"),
           assay::real_field("lift", "Is added").fallback("0"),
           assay::integer_field("kept", "Elements that are copied").range(0, 9).fallback("0"),
           assay::integer_field("unused", "Nothing")
               .range(1)
               .fallback(has("bad default") ? "0" : "1")}});
  assay::add_solution<Mirrorer>(
      plugin, {.name = "mirrorer", .help = "A loop", .workload = "mirror", .backend = "lazy"});
  if (is_slow() || has("small")) {
    assay::add_solution<Adder>(
        plugin, {.name = "adder", .help = "A loop", .workload = "vector_add", .backend = "lazy"});
  }
  assay::add_reporter<Lister>(plugin, {.name = "lister", .help = "The ids"});
  assay::add_sensors<Thermometer>(plugin,
                                  {.name = "thermometer",
                                   .help = "Its state",
                                   .readings = {assay::real_field("rail", "Its supply")},
                                   .counters = {assay::integer_field("retries", "Of its link")}});
  assay::add_definer<define>(plugin, {"definer", "Nothing", ASSAY_SOLUTION});
  static const assay_reporter unsized{};
  if (has("no size")) plugin.add(ASSAY_REPORTER, &unsized);
}
