// y = x / sqrt(mean(x²) + epsilon) · weight, for each row.
#include <cmath>

#include <assay/random.hpp>

#include "params/transformer.hpp"
#include "rows.hpp"

namespace assay::transformer {
namespace {

class RmsNorm : public Problem {
 public:
  explicit RmsNorm(const Value& params) : shape_(params), kinds_{spiked, shape_.rows} {
    tensors = {make_tensor("x", ASSAY_ROLE_IN, shape_.dtype, {shape_.rows, shape_.columns}),
               make_tensor("weight", ASSAY_ROLE_IN, shape_.dtype, {shape_.columns}),
               make_tensor("y", ASSAY_ROLE_OUT, shape_.dtype, {shape_.rows, shape_.columns})};
    write_bytes = dense_bytes(tensors[y_tensor]);
    read_bytes = write_bytes + dense_bytes(tensors[weight_tensor]);
    arithmetic = computed_in(shape_.dtype);
    patterns = kinds_.patterns();
  }

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    if (into.tensor == weight_tensor) return fill_random(into, shape_.dtype, seed, Uniform{2});
    fill_rows(into, tensors[x_tensor], [&](const RowRun& run) {
      const uint64_t kind = kinds_.of(pattern, run.row);
      // Rows differ in scale, so that no row's sum serves another. Their means are not zero, so
      // that subtracting them shows.
      double radius = 0.5 + run.draw(seed);
      if (kind == near_epsilon) radius *= 2 * std::sqrt(shape_.epsilon);
      if (kind == squares_past_f16) radius *= 1024;
      fill_random(run.elements, shape_.dtype, seed, Uniform{radius, radius / 4});
      const double root = std::sqrt(static_cast<double>(shape_.columns));
      if (kind == spiked) run.plant_spikes(seed, root, root);
    });
  }

  Checked check(const Evidence& evidence) const override {
    std::vector<double> weight(shape_.columns);
    evidence.input(weight_tensor, 0, weight);
    const double roundoff = precision_of(arithmetic).roundoff;
    const Precision narrow = intermediate_rounding(shape_.dtype);
    const auto reference = [&](uint64_t, std::span<const double> x, std::span<Expected> y) {
      double sum = 0;
      for (size_t i = 0; i < x.size(); ++i) sum += y[i].value = x[i] * x[i];
      // The root halves the sum's error. The rest is for an approximate root and two products.
      const double share = (sum > 0 ? positive_sum_tolerance(y, sum, roundoff) / 2 : 0) +
                           16 * roundoff + narrow.roundoff;
      const double scale = 1 / std::sqrt(sum / static_cast<double>(x.size()) + shape_.epsilon);
      for (size_t i = 0; i < x.size(); ++i) {
        const double value = x[i] * scale * weight[i];
        y[i] = {value, share * std::abs(value) + narrow.underflow * std::abs(weight[i])};
      }
    };
    return check_rows(evidence, y_tensor, shape_.columns, reference);
  }

 private:
  enum : size_t { x_tensor, weight_tensor, y_tensor };
  enum : uint64_t { near_epsilon = 1, squares_past_f16, spiked };

  RmsNormParams shape_;
  RowKinds kinds_;
};

}  // namespace

void add_rmsnorm(Plugin& plugin) {
  add_workload<RmsNorm>(plugin, {.name = "rmsnorm",
                                 .help = "y = x / sqrt(mean(x^2) + epsilon) weight, for each row",
                                 .params = RmsNormParams::fields(),
                                 .shape = row_shape});
}

}  // namespace assay::transformer
