// The workloads that measure one property of a device.
#include <algorithm>

#include <assay/memory_patterns.hpp>

#include "kernels.hpp"
#include "matrix_units.hpp"
#include "params/latency.hpp"
#include "params/peak.hpp"
#include "solutions.hpp"

namespace assay::portable {
namespace {

struct EmptyKernel : Kernels {
  EmptyKernel(const Job& job, const Value& /*knobs*/) {
    add(job, {"empty", {}, ASSAY_F32, {}}, 1, 1, {});
  }
};

struct Chase : Kernels {
  Chase(const Job& job, const Value& /*knobs*/) {
    const Tensor& next = job.tensor("next");
    add(job, {"chase", {}, ASSAY_F32, {}}, 1, 1,
        {next, job.tensor("y"), element_count(next), LatencyParams(job.params()).loads});
  }
};

struct Sweeps : Kernels {
  Sweeps(const Job& job, const Value& /*knobs*/) {
    constexpr uint64_t block_words = 16384;
    const uint64_t threads = is_cpu(job) ? 1 : streaming_threads(job);
    const Value::Map defines{{"THREADS", threads}, {"WORDS", block_words / threads}};
    const Tensor ledger = memory_test::make_ledger(job);
    memory_test::for_each_sweep(job, [&](const Tensor& cells, uint32_t words, uint32_t bank,
                                         uint32_t step) {
      const std::vector<Argument> arguments{job.tensor("key"), ledger, cells, words, bank, step};
      const uint64_t blocks = ceil_div(words, block_words);
      if (step + bank > 0) return repeat(blocks, arguments);
      add(job, {"sweep", {}, ASSAY_F32, defines}, blocks, threads, arguments);
    });
    add(job, {"publish", {}, ASSAY_F32, {}}, ledger.sizes[0], memory_test::findings_fields,
        {ledger, job.tensor("findings")});
  }
};

class Peak : public Kernels {
 public:
  static Value accept(const Job& job) {
    const PeakParams peak(job.params(), PeakParams::narrow_too);
    if (peak.on_matrix_units) {
      unit_of(job, peak);
      return Value::Map{{"threads", knob_values(256, {64, 128, 256})},
                        {"chains", knob_values(4, {2, 4, 8})}};
    }
    const assay_dtype dtype = peak.dtype;
    require_type(job, dtype);
    if (!computes_in(job, dtype)) {
      throw Unsupported("the portable kernels have no " + dtype_name(dtype) +
                        " arithmetic on this device; they compute in f32 there");
    }
    if (peak.steps >> 32U != 0) throw Unsupported("steps must be below 2^32");
    // Twelve chains and the two coefficients fit the sixteen registers of AVX2.
    const bool cpu = is_cpu(job);
    return Value::Map{{"threads", knob_values(cpu ? 1 : streaming_threads(job), {64, 128, 256})},
                      {"chains", knob_values(cpu ? 12 : 8, {4, 8, 16})}};
  }

  Peak(const Job& job, const Value& knobs) {
    const PeakParams peak(job.params(), PeakParams::narrow_too);
    const uint64_t chains = knobs["chains"].count();
    if (chains < 1 || chains > 64) throw Invalid("the knob chains must be from 1 to 64");
    if (peak.on_matrix_units) {
      on_matrix_units(job, peak, power_of_two(knobs, "threads", 64, 1024), chains);
    } else {
      on_vector_units(job, peak, power_of_two(knobs, "threads", 1, 1024), chains);
    }
  }

 private:
  static MatrixUnit unit_of(const Job& job, const PeakParams& peak) {
    const std::string type = peak.type_name();
    if (const auto unit = matrix_unit(job, type)) return *unit;
    throw Unsupported("the portable kernels have no matrix instruction for " + type +
                      " on this device");
  }

  void on_matrix_units(const Job& job, const PeakParams& peak, uint64_t threads, uint64_t chains) {
    const MatrixUnit unit = unit_of(job, peak);
    const Tensor& x = job.tensor("x");
    const Tensor& a = job.tensor("a");
    KernelSource source{is_narrow(a.dtype) ? "narrow_peak" : "matrix_peak",
                        {},
                        computed_in(a.dtype),
                        {{"TYPE", dtype_name(a.dtype)}, {"THREADS", threads}, {"CHAINS", chains}},
                        ".cu"};
    unit.add_to(source);
    source.defines.insert(source.defines.end(), {{"SUM", is_integer(x.dtype) ? "int" : "float"},
                                                 {"IN_INTEGERS", int{is_integer(x.dtype)}}});
    add(job, source, ceil_div(x.sizes[0], threads / unit.wave * chains), threads,
        {x, a, job.tensor("b"), job.tensor("y"), x.sizes[0], static_cast<uint32_t>(peak.steps)});
  }

  void on_vector_units(const Job& job, const PeakParams& peak, uint64_t threads, uint64_t chains) {
    const Tensor& x = job.tensor("x");
    const uint64_t n = element_count(x);
    // A block of one thread leaves the vectors to the kernel. Otherwise the threads are the lanes.
    const uint64_t vector_bytes =
        threads == 1 ? job.facts()["vector_bytes"].otherwise(4).count() : 4;
    const uint64_t lanes = std::clamp<uint64_t>(vector_bytes / dtype_bytes(x.dtype), 1, 16);
    const Value::Map defines{
        {"TYPE", dtype_name(x.dtype)}, {"THREADS", threads}, {"CHAINS", chains}, {"LANES", lanes}};
    add(job, {"peak", {}, computed_in(x.dtype), defines}, ceil_div(n, threads * chains * lanes),
        threads,
        {x, job.tensor("coefficients"), job.tensor("y"), n, static_cast<uint32_t>(peak.steps)});
  }

  static bool computes_in(const Job& job, assay_dtype dtype) {
    if (dtype_bytes(dtype) > 2) return true;
    const std::string_view language = language_of(job);
    if (language == "opencl") return dtype == ASSAY_F16 && job.facts()["f16"] == true;
    if (dtype == ASSAY_F16) return true;
    // NVIDIA's bf16 arithmetic came with sm_80.
    const std::string architecture = job.facts()["architecture"].otherwise("sm_80").text();
    return language == "cuda" && !architecture.starts_with("sm_5") &&
           !architecture.starts_with("sm_6") && !architecture.starts_with("sm_7");
  }
};

}  // namespace

void add_microbenchmarks(Plugin& plugin) {
  offer<EmptyKernel>(plugin, "launch", "An empty kernel of one thread");
  offer<Chase>(plugin, "latency", "One thread that follows the chain");
  offer<Sweeps>(plugin, "memory_test", "A launch for each bank in each sweep");
  offer<Peak>(plugin, "peak", "Independent chains of FMAs, or of matrix products, in registers");
}

}  // namespace assay::portable
