// peak, on the vector units and on the matrix units.
#include "params/peak.hpp"

#include <assay/solution.hpp>

#include "kernels/cpu/chains.hpp"
#include "knobs.hpp"
#include "thread_ranges.hpp"

namespace assay::tuned {
namespace {

/// Those that `gemm` would use for the type: i8's for i4, and bf16's for the narrow floats.
std::vector<cpu::Unit> peak_units(assay_dtype dtype) {
  if (is_narrow(dtype)) dtype = is_integer(dtype) ? ASSAY_I8 : ASSAY_BF16;
  std::vector<cpu::Unit> units = cpu::units_for(dtype);
  std::erase_if(units, [](const cpu::Unit& unit) { return unit.peak == nullptr; });
  return units;
}

class MatrixPeak {
 public:
  MatrixPeak(const Job& job, const PeakParams& peak, const cpu::Unit& unit)
      : unit_(unit),
        packer_({unit.isa, unit}),
        depth_(is_narrow(peak.dtype) ? 64 : 32),
        steps_(peak.steps),
        a_{{job.address<std::byte>("a"), job.tensor("a").dtype, job.tensor("a").sizes[1]}},
        b_{{job.address<std::byte>("b"), job.tensor("b").dtype, job.tensor("b").sizes[1]}},
        x_(job.address<float>("x")),
        y_(job.address<float>("y")) {
    if (!is_narrow(peak.dtype)) b_.values = b_.values.transposed();
  }

  /// A tile belongs to the range of elements that it starts in.
  void run(uint64_t first, uint64_t count) const {
    constexpr size_t side = cpu::TileSums::side;
    constexpr size_t most_words = 32;
    alignas(64) std::array<float, side * most_words> a;
    alignas(64) std::array<float, cpu::piece_lines * most_words> b;
    packer_.pack_rows(a_, {0, side}, {0, depth_}, {a.data(), most_words});
    packer_.pack_panels(b_, {0, side}, {0, depth_}, unit_.tile_columns, b.data());
    const uint64_t start = round_up(first, side * side);
    unit_.peak({.starts = x_ + start,
                .ends = y_ + start,
                .tiles = (round_up(first + count, side * side) - start) / (side * side),
                .steps = steps_,
                .words = packer_.words(depth_),
                .a = {a.data(), most_words},
                .b = b.data()});
  }

 private:
  cpu::Unit unit_;
  cpu::Packer packer_;
  size_t depth_;
  size_t steps_;
  cpu::Operand a_;
  cpu::Operand b_;
  const float* x_;
  float* y_;
};

class Peak : public Operation {
 public:
  static Value accept(const Job& job) {
    const PeakParams peak(job.params(), PeakParams::narrow_too);
    Value::List isas;
    if (peak.on_matrix_units) {
      for (const cpu::Unit& unit : peak_units(peak.dtype)) isas.emplace_back(unit.name);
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
    const PeakParams peak(job.params(), PeakParams::narrow_too);
    if (peak.on_matrix_units) {
      for (const cpu::Unit& unit : peak_units(peak.dtype)) {
        if (knobs["isa"] == Value(unit.name)) matrix_.emplace(job, peak, unit);
      }
      if (!matrix_) throw Invalid("the knob isa names no matrix unit of this processor");
    } else {
      kernel_ = peak.dtype == ASSAY_F16 ? cpu::f16_chains_kernel()
                                        : cpu::chains_kernel(chosen_isa(knobs), peak.dtype);
      chains_ = {job.address("x"), job.address("coefficients"), job.address("y"), peak.steps};
    }
    details.set("threads_used", ranges_.count());
  }

  void enqueue() override {
    ranges_.each([this](uint32_t /*thread*/, uint64_t first, uint64_t count) {
      matrix_ ? matrix_->run(first, count) : kernel_(chains_, first, count);
    });
  }

 private:
  ThreadRanges ranges_;
  cpu::ChainsKernel kernel_ = nullptr;
  cpu::Chains chains_{};
  std::optional<MatrixPeak> matrix_;
};

}  // namespace

void add_peak(Plugin& plugin) {
  add_solution<Peak>(plugin, {"tuned", "Multiply-adds in registers", "peak", "cpu"});
}

}  // namespace assay::tuned
