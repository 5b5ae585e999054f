// `gemm` and `grouped_gemm`, and how much of d each check looks at.
#include <algorithm>

#include <assay/sampling.hpp>
#include <assay/shaping.hpp>
#include <assay/tally.hpp>

#include "checking/narrowing.hpp"
#include "epilogue.hpp"
#include "inputs.hpp"
#include "layout.hpp"
#include "projection.hpp"
#include "quantised_inputs.hpp"
#include "reference.hpp"
#include "routing.hpp"

namespace assay::gemm {
namespace {

/// The side of the tiles from which a check takes one element each: 1 checks them all.
uint64_t tile_side(const Gemm& gemm) {
  // So thin a product costs little more than reading it, and a projection's vectors would rival it.
  if (gemm.k + std::min(gemm.m, gemm.n) <= 16) return 1;
  return affordable_band([&](uint64_t side) {
    return gemm.batch * ceil_div(gemm.m, side) * ceil_div(gemm.n, side) * (gemm.k + 32);
  });
}

/// The rows and columns of d that the host's changes to the inputs reach, or that it asks about.
struct Reached {
  std::vector<uint64_t> rows;
  std::vector<uint64_t> columns;

  Reached(const Evidence& evidence, const Gemm& gemm) {
    for (size_t tensor = 0; tensor <= gemm.d; ++tensor) {
      for (const uint64_t index : evidence.changed(tensor)) {
        if (tensor == gemm.a.tensor) {
          rows.push_back(gemm.a.line_of(index));
        } else if (tensor == gemm.b.tensor) {
          columns.push_back(gemm.b.line_of(index));
        } else if (tensor == gemm.c || tensor == gemm.d) {
          rows.push_back(index / gemm.n % gemm.m);
          columns.push_back(index % gemm.n);
        } else if (tensor == gemm.scales_of_a) {
          rows.push_back(index / gemm.a_scales.per_line % gemm.m);
        } else if (tensor == gemm.scales_of_b) {
          columns.push_back(index / gemm.b_scales.per_line % gemm.n);
        } else if (tensor != gemm.offsets) {
          (tensor == gemm.factor && gemm.factor_by_row() ? rows : columns).push_back(index);
        }
      }
    }
  }
};

/// The type whose ceiling applies: the wider operand's.
assay_dtype arithmetic_of(const Gemm& gemm) {
  if (gemm.acc_dtype == ASSAY_F64) return ASSAY_F64;
  if (gemm.is_tf32) return ASSAY_TF32;
  return dtype_bits(gemm.b_dtype) > dtype_bits(gemm.dtype) ? gemm.b_dtype : gemm.dtype;
}

class GemmProblem : public Problem {
 public:
  explicit GemmProblem(const Value& params, uint64_t groups = 0)
      : gemm_(params, groups), patterns_(patterns_of(gemm_)) {
    if (groups > 0) patterns_.insert(patterns_.begin(), routing_count - 1, Pattern::reals);
    tensors = gemm_.tensors;
    flops = product({2, gemm_.batch, gemm_.m, gemm_.n, gemm_.k});
    for (size_t input = 0; input < gemm_.d; ++input)
      read_bytes += dense_bytes(packed_tensor(tensors[input]));
    write_bytes = dense_bytes(tensors[gemm_.d]);
    arithmetic = arithmetic_of(gemm_);
    patterns = patterns_.size();
  }

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    if (quantised_.makes(into.tensor)) return quantised_.fill(patterns_.at(pattern), seed, into);
    fill_input(gemm_, patterns_.at(pattern), seed, into);
    if (gemm_.is_tf32 && into.tensor <= gemm_.b.tensor) truncate_to_tf32(into);
  }

  Checked check(const Evidence& evidence) const override {
    const Pattern pattern = patterns_.at(evidence.pattern());
    const Epilogue epilogue(gemm_, pattern);
    const Operands operands(evidence, gemm_);
    const Tally sampled = compare_sample(evidence, operands, epilogue);
    Checked checked = sampled.verdict();
    if (pattern != Pattern::integers || sampled.compared() == element_count(tensors[gemm_.d]))
      return checked;

    Suspects suspects;
    find_suspect_rows(evidence, gemm_, operands, epilogue, suspects);
    suspects.settle(compare_rows(evidence, gemm_, operands, epilogue, suspects.first()), "rows",
                    checked);
    return checked;
  }

 protected:
  const Gemm& gemm() const { return gemm_; }

 private:
  /// Each group is sampled by itself, so that both rows at every boundary are seen.
  Tally compare_sample(const Evidence& evidence, const Operands& operands,
                       const Epilogue& epilogue) const {
    const uint64_t side = tile_side(gemm_);
    const Reached reached(evidence, gemm_);
    Tally total(evidence.tensor(gemm_.d), evidence.rms_tolerance());
    for (uint64_t group = 0; group + 1 < operands.offsets.size(); ++group) {
      const uint64_t first = operands.offsets[group];
      const uint64_t height = operands.offsets[group + 1] - first;
      if (height == 0) continue;
      std::vector<uint64_t> required;
      for (const uint64_t row : reached.rows) {
        if (row - first < height) required.push_back(row - first);
      }
      const AxisSample rows(height, band_along(height, gemm_.n, side),
                            Random(evidence.seed(), 2 * group), std::move(required));
      const AxisSample columns(gemm_.n, band_along(gemm_.n, height, side),
                               Random(evidence.seed(), 2 * group + 1), reached.columns);
      total.merge(compare_grid(evidence, gemm_, operands, epilogue, first, rows, columns));
    }
    return total;
  }

  Gemm gemm_;
  QuantisedInputs quantised_{gemm_};
  std::vector<Pattern> patterns_;
};

class GroupedGemmProblem : public GemmProblem {
 public:
  explicit GroupedGemmProblem(const Value& params)
      : GemmProblem(as_plain_gemm(params), params["groups"].count()), params_(params) {
    for (const auto weights : {std::optional(gemm().b.tensor), gemm().scales_of_b}) {
      if (!weights) continue;
      const uint64_t group_bytes = dense_bytes(packed_tensor(tensors[*weights])) / params_.groups;
      read_bytes -= (params_.groups - params_.active) * group_bytes;
    }
  }

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    if (may_mix(into.tensor)) return GemmProblem::fill(pattern, seed, into);
    const std::vector<int32_t> offsets = group_offsets(params_, pattern, seed);
    std::copy_n(&offsets[into.first], into.count, static_cast<int32_t*>(into.data));
  }

  bool may_mix(size_t tensor) const override { return tensor != gemm().offsets; }

 private:
  GroupedGemmParams params_;
};

Value shape(uint64_t elements) {
  const uint64_t side = round_size(std::sqrt(within_reach(elements)));
  return Value::Map{{"m", side}, {"n", side}, {"k", side}};
}

Value grouped_shape(uint64_t elements) {
  const uint64_t side = round_size(std::sqrt(within_reach(elements) / 8));
  return Value::Map{{"groups", 8}, {"m", 4 * side}, {"n", side}, {"k", side}};
}

}  // namespace
}  // namespace assay::gemm

ASSAY_PLUGIN(plugin) {
  assay::add_workload<assay::gemm::GemmProblem>(
      plugin, {.name = "gemm",
               .help = "d = activation(alpha * factor * a b + beta * c + bias)",
               .params = assay::GemmParams::fields(),
               .shape = assay::gemm::shape});
  assay::add_workload<assay::gemm::GroupedGemmProblem>(
      plugin, {.name = "grouped_gemm",
               .help = "each uneven group of a's rows times its own b, as in a mixture of experts",
               .params = assay::GroupedGemmParams::fields(),
               .shape = assay::gemm::grouped_shape});
}
