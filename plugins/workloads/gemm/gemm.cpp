// d = activation(alpha factor a b + beta c + bias), and how much of d each check looks at.
#include <assay/sampling.hpp>
#include <assay/shaping.hpp>
#include <assay/tally.hpp>

#include "checking/narrowing.hpp"
#include "epilogue.hpp"
#include "inputs.hpp"
#include "layout.hpp"
#include "projection.hpp"
#include "reference.hpp"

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
        } else {
          (tensor == gemm.factor && gemm.factor_by_row() ? rows : columns).push_back(index);
        }
      }
    }
  }
};

class GemmProblem : public Problem {
 public:
  explicit GemmProblem(const Value& params) : gemm_(params), patterns_(patterns_of(gemm_)) {
    tensors = gemm_.tensors;
    flops = product({2, gemm_.batch, gemm_.m, gemm_.n, gemm_.k});
    for (size_t input = 0; input < gemm_.d; ++input) read_bytes += dense_bytes(tensors[input]);
    write_bytes = dense_bytes(tensors[gemm_.d]);
    arithmetic = gemm_.acc_dtype == ASSAY_F64 ? ASSAY_F64 : gemm_.dtype;
    if (gemm_.is_tf32) ceiling = ASSAY_CEILING_APART;  // f32's does not bind it.
    patterns = patterns_.size();
  }

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    fill_input(gemm_, patterns_.at(pattern), seed, into);
    if (gemm_.is_tf32 && into.tensor <= gemm_.b.tensor) truncate_to_tf32(into);
  }

  Checked check(const Evidence& evidence) const override {
    const Pattern pattern = patterns_.at(evidence.pattern());
    const bool on_integers = pattern == Pattern::integers;
    const Epilogue epilogue(gemm_, pattern);
    const uint64_t side = tile_side(gemm_);
    Reached reached(evidence, gemm_);
    const AxisSample rows(gemm_.m, band_along(gemm_.m, gemm_.n, side), Random(evidence.seed(), 0),
                          std::move(reached.rows));
    const AxisSample columns(gemm_.n, band_along(gemm_.n, gemm_.m, side),
                             Random(evidence.seed(), 1), std::move(reached.columns));
    Checked checked = compare_grid(evidence, gemm_, epilogue, rows, columns).verdict();
    if (!on_integers || (rows.size() == gemm_.m && columns.size() == gemm_.n)) return checked;

    Suspects suspects;
    find_suspect_rows(evidence, gemm_, epilogue, suspects);
    suspects.settle(compare_rows(evidence, gemm_, epilogue, suspects.first()), "rows", checked);
    return checked;
  }

 private:
  Gemm gemm_;
  std::vector<Pattern> patterns_;
};

Value shape(uint64_t elements) {
  const uint64_t side = round_size(std::sqrt(within_reach(elements)));
  return Value::Map{{"m", side}, {"n", side}, {"k", side}};
}

}  // namespace
}  // namespace assay::gemm

ASSAY_PLUGIN(plugin) {
  assay::add_workload<assay::gemm::GemmProblem>(
      plugin, {.name = "gemm",
               .help = "d = activation(alpha * factor * a b + beta * c + bias)",
               .params = assay::GemmParams::fields(),
               .shape = assay::gemm::shape});
}
