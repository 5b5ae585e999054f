// y = silu(gate) · up.
#include <cmath>

#include <assay/random.hpp>

#include "checking/activation.hpp"
#include "params/transformer.hpp"
#include "rows.hpp"

namespace assay::transformer {
namespace {

class SwiGlu : public Problem {
 public:
  explicit SwiGlu(const Value& params) : shape_(params) {
    tensors = {make_tensor("gate", ASSAY_ROLE_IN, shape_.dtype, {shape_.rows, shape_.columns}),
               make_tensor("up", ASSAY_ROLE_IN, shape_.dtype, {shape_.rows, shape_.columns}),
               make_tensor("y", ASSAY_ROLE_OUT, shape_.dtype, {shape_.rows, shape_.columns})};
    write_bytes = dense_bytes(tensors[y_tensor]);
    read_bytes = product({2, write_bytes});
    arithmetic = computed_in(shape_.dtype);
    patterns = 2;
  }

  /// The second pattern's gates leave the range of exp, where e^x / (1 + e^x) is NaN.
  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    const double far = shape_.dtype == ASSAY_F64 ? 2048 : 256;
    const double gates = pattern == 0 ? 8 : far;
    fill_random(into, shape_.dtype, seed, Uniform{into.tensor == gate_tensor ? gates : 2});
  }

  Checked check(const Evidence& evidence) const override {
    const double roundoff = precision_of(arithmetic).roundoff;
    const Precision narrow = intermediate_rounding(shape_.dtype);
    const double tanh_error = shape_.dtype == arithmetic ? 0 : hardware_tanh_error;
    return check_each_element<2>(evidence, y_tensor, [&](double gate, double up) {
      const Expected silu = expected_silu({gate}, roundoff, tanh_error);
      const double rounding = (roundoff + narrow.roundoff) * std::abs(silu.value);
      return Expected{silu.value * up, (silu.bound + rounding + narrow.underflow) * std::abs(up)};
    });
  }

 private:
  enum : size_t { gate_tensor, up_tensor, y_tensor };

  RowParams shape_;
};

}  // namespace

void add_swiglu(Plugin& plugin) {
  add_workload<SwiGlu>(plugin, {.name = "swiglu",
                                .help = "y = silu(gate) up",
                                .params = RowParams::fields(),
                                .shape = row_shape});
}

}  // namespace assay::transformer
