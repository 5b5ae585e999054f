// y = exp(x) / sum(exp(x)), for each row.
#include <algorithm>
#include <cmath>

#include <assay/random.hpp>

#include "params/transformer.hpp"
#include "rows.hpp"

namespace assay::transformer {
namespace {

class Softmax : public Problem {
 public:
  explicit Softmax(const Value& params) : shape_(params), kinds_{spiked, shape_.rows} {
    tensors = {make_tensor("x", ASSAY_ROLE_IN, shape_.dtype, {shape_.rows, shape_.columns}),
               make_tensor("y", ASSAY_ROLE_OUT, shape_.dtype, {shape_.rows, shape_.columns})};
    read_bytes = write_bytes = dense_bytes(tensors[0]);
    arithmetic = computed_in(shape_.dtype);
    patterns = kinds_.patterns();
  }

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    const double far = shape_.dtype == ASSAY_F64 ? 800 : 120;  // Beyond the range of exp.
    fill_rows(into, tensors[0], [&](const RowRun& run) {
      const uint64_t kind = kinds_.of(pattern, run.row);
      const double draw = run.draw(seed);
      const double centre = kind == far_above ? far : kind == far_below ? -far : 0;
      // Rows differ in their spread, so that no row's sum serves another.
      fill_random(run.elements, shape_.dtype, seed, Uniform{4 + 4 * draw, centre});
      if (kind == peak_at_end) run.plant_at(shape_.columns - 1, far);
      if (kind == peak_anywhere)
        run.plant_at(static_cast<uint64_t>(draw * static_cast<double>(shape_.columns)), far);
      if (kind == spiked) run.plant_spikes(seed, 30, 1);
    });
  }

  Checked check(const Evidence& evidence) const override {
    const double roundoff = precision_of(arithmetic).roundoff;
    const Precision narrow = intermediate_rounding(shape_.dtype);
    // An exp may flush to zero, or stop falling, near the least normal number.
    const double least = arithmetic == ASSAY_F64 ? 0x1p-1016 : 0x1p-120;
    const auto reference = [&](uint64_t, std::span<const double> x, std::span<Expected> y) {
      const double largest = *std::ranges::max_element(x);
      double sum = 0;
      double sum_error = 0;
      for (size_t i = 0; i < x.size(); ++i) {
        const double power = std::exp(x[i] - largest);
        // A kernel may multiply by log2(e) before it subtracts, or after.
        const double share = (16 + 4 * (largest - x[i]) + 2 * std::abs(x[i])) * roundoff;
        y[i] = {power, share * power};
        sum += power;
        sum_error += share * power;
      }
      const double common =
          positive_sum_tolerance(y, sum, roundoff) + sum_error / sum + narrow.roundoff;
      const double scale = 1 / sum;
      const double absolute = narrow.underflow * scale + least;
      for (Expected& each : y)
        each = {each.value * scale, (each.bound + common * each.value) * scale + absolute};
    };
    return check_rows(evidence, 1, shape_.columns, reference);
  }

 private:
  /// A peak overflows exp unless the row's maximum has taken it in.
  enum : uint64_t { far_above = 1, far_below, peak_at_end, peak_anywhere, spiked };

  RowParams shape_;
  RowKinds kinds_;
};

}  // namespace

void add_softmax(Plugin& plugin) {
  add_workload<Softmax>(plugin, {.name = "softmax",
                                 .help = "y = exp(x) / sum(exp(x)), for each row",
                                 .params = RowParams::fields(),
                                 .shape = row_shape});
}

}  // namespace assay::transformer
