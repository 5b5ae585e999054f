// peak, on the vector units and on the matrix units.
#include "params/peak.hpp"

#include <assay/solution.hpp>

#include "kernels/cpu/narrow_units.hpp"
#include "knobs.hpp"
#include "thread_ranges.hpp"

namespace assay::tuned {
namespace {

class Peak : public Operation {
 public:
  static Value accept(const Job& job) {
    const PeakParams peak(job.params());
    Value::List isas;
    if (peak.on_matrix_units) {
      for (const auto& unit : cpu::matrix_units(peak.dtype)) isas.emplace_back(unit.name);
    } else if (dtype_bytes(peak.dtype) > 2) {
      isas = isa_choices().list();
    } else if (peak.dtype == ASSAY_F16 && cpu::f16_chains_kernel() != nullptr) {
      isas.emplace_back("avx512fp16");
    }
    if (isas.empty()) {
      throw Unsupported("tuned has no arithmetic in " + peak.type_name() + " on this processor's " +
                        (peak.on_matrix_units ? "matrix units" : "vector units"));
    }
    return Value::Map{{"isa", isas}};
  }

  Peak(const Job& job, const Value& knobs) : ranges_(job, element_count(job.tensor("x")), 1024) {
    const PeakParams peak(job.params());
    if (peak.on_matrix_units) {
      for (const auto& unit : cpu::matrix_units(peak.dtype)) {
        if (knobs["isa"] == Value(unit.name)) unit_ = unit;
      }
      if (unit_.run == nullptr)
        throw Invalid("the knob isa names no matrix unit of this processor");
      sums_ = {job.address<float>("x"), job.address("a"), job.address("b"), job.address<float>("y"),
               peak.steps};
    } else {
      kernel_ = peak.dtype == ASSAY_F16 ? cpu::f16_chains_kernel()
                                        : cpu::chains_kernel(chosen_isa(knobs), peak.dtype);
      chains_ = {job.address("x"), job.address("coefficients"), job.address("y"), peak.steps};
    }
    details.set("threads_used", ranges_.count());
  }

  void enqueue() override {
    ranges_.each([this](uint32_t /*thread*/, uint64_t first, uint64_t count) {
      if (kernel_ != nullptr) return kernel_(chains_, first, count);
      // A tile belongs to the range that it starts in.
      constexpr uint64_t tile = cpu::TileSums::side * cpu::TileSums::side;
      const uint64_t first_tile = ceil_div(first, tile);
      unit_.run(sums_, first_tile, ceil_div(first + count, tile) - first_tile);
    });
  }

 private:
  ThreadRanges ranges_;

  cpu::ChainsKernel kernel_ = nullptr;
  cpu::Chains chains_{};

  cpu::MatrixUnit unit_{};
  cpu::TileSums sums_{};
};

}  // namespace

void add_peak(Plugin& plugin) {
  add_solution<Peak>(plugin, {"tuned", "Multiply-adds in registers", "peak", "cpu"});
}

}  // namespace assay::tuned
