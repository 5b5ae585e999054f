// Uses each C++ header and name that the manual of release 0.1.0 gives, beyond those that its four
// templates use. It is only compiled.
#include <assay/backend.hpp>
#include <assay/floating.hpp>
#include <assay/library.hpp>
#include <assay/memory_patterns.hpp>
#include <assay/random.hpp>
#include <assay/reporter.hpp>
#include <assay/sampling.hpp>
#include <assay/sensors.hpp>
#include <assay/shaping.hpp>
#include <assay/solution.hpp>
#include <assay/tally.hpp>
#include <assay/text.hpp>
#include <assay/threads.hpp>
#include <assay/workload.hpp>

namespace documented {

static_assert(std::derived_from<assay::Unsupported, std::exception> &&
              std::derived_from<assay::Unavailable, std::exception> &&
              std::derived_from<assay::Invalid, std::exception> &&
              std::derived_from<assay::WrongElement, assay::Wrong>);

struct Maths {
  assay::Library library{{"libm.so.6"}, "install libc6"};
  ASSAY_IMPORT(library, fegetround);
};

class Sampled : public assay::Problem {
 public:
  explicit Sampled(const assay::Value& params)
      : dtype_(assay::dtype_named(params["dtype"].text())), n_(params["n"].count()) {
    tensors = {assay::make_tensor("x", ASSAY_ROLE_IN, dtype_, {n_}),
               assay::make_tensor("y", ASSAY_ROLE_OUT, dtype_, {n_})};
    flops = read_bytes = write_bytes = n_;
    arithmetic = assay::computed_in(dtype_);
    patterns = 2;
  }

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    if (pattern == 0) assay::fill_random(into, dtype_, seed, assay::Uniform{.radius = 2});
    if (pattern == 1) assay::fill_random(into, dtype_, seed, assay::Integers{.largest = 4});
    assay::plant(into, dtype_, 0, assay::rounded(dtype_, assay::precision_of(dtype_).largest));
  }

  assay::Checked check(const assay::Evidence& evidence) const override {
    const double tolerance = assay::sum_tolerance(arithmetic) +
                             assay::product_tolerance(dtype_, arithmetic, n_) +
                             assay::precision_of(dtype_).roundoff;
    if (evidence.pattern() == 1) {
      return assay::check_each_element<1>(evidence, 1, [](double x) { return assay::Expected{x}; });
    }
    const uint64_t band = assay::affordable_band([&](uint64_t width) { return n_ / width; });
    const assay::AxisSample sample(n_, assay::band_along(n_, 1, band),
                                   assay::Random(evidence.seed(), 0));
    const std::vector<uint64_t> places = sample.group(0, sample.size());
    std::vector<double> found(places.size());
    assay::gather(evidence, 1, 0, places, found.data());
    assay::Tally tally(evidence.tensor(1));
    tally.compare(places[0], found[0], {.value = 0, .bound = tolerance});
    return tally.verdict();
  }

 private:
  assay_dtype dtype_;
  uint64_t n_;
};

assay::Value shape(uint64_t elements) {
  const double size = assay::within_reach(elements);
  return assay::vector_shape(assay::round_size(size) + assay::power_of_two_size(size, 64));
}

class Sweep : public assay::Operation {
 public:
  Sweep(const assay::Job& job, const assay::Value& /*knobs*/) : threads_(job) {}

  void enqueue() override {
    const assay::memory_test::Patterns patterns(1, findings_.turn, 0);
    threads_.run(threads_.count(),
                 [&](uint32_t thread) { findings_.sums[0] += patterns.at(0, thread).low; });
  }

 private:
  assay::Threads threads_;
  assay::memory_test::Findings findings_{};
};

struct Thermometer : assay::Watch {
  explicit Thermometer(const assay::Value& /*facts*/) {}
  assay::Value read(const assay::Value::List& /*our_processes*/) override { return {}; }
};

void describe(assay::Plugin& plugin) {
  assay::add_workload<Sampled>(
      plugin, {.name = "sampled",
               .help = "y = x",
               .params = {assay::size_field("n", "elements"), assay::dtype_field()},
               .shape = shape});
  assay::add_sensors<Thermometer>(plugin, {.name = "thermometer", .help = ""});
  assay::add_solution<Sweep>(plugin, {.name = "sweep", .help = "", .workload = "memory_test"});
}

}  // namespace documented
