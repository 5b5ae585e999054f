// Rotary position embedding: each pair of a head's elements turns by an angle, whose cosine and
// sine are in the tables' row for the token's position.
#include <algorithm>
#include <cmath>

#include <assay/random.hpp>
#include <assay/shaping.hpp>

#include "params/transformer.hpp"
#include "rows.hpp"

namespace assay::transformer {
namespace {

class Rope : public Problem {
 public:
  explicit Rope(const Value& params) : shape_(params) {
    const auto heads = [&](const char* name, uint32_t role) {
      return make_tensor(name, role, shape_.dtype, {shape_.tokens, shape_.heads, shape_.head_dim});
    };
    arithmetic = computed_in(shape_.dtype);
    tensors = {heads("x", ASSAY_ROLE_IN),
               make_tensor("positions", ASSAY_ROLE_IN, ASSAY_I32, {shape_.tokens}),
               make_tensor("cos", ASSAY_ROLE_IN, arithmetic, {shape_.context, shape_.pairs()}),
               make_tensor("sin", ASSAY_ROLE_IN, arithmetic, {shape_.context, shape_.pairs()}),
               heads("y", ASSAY_ROLE_OUT)};
    write_bytes = dense_bytes(tensors[y_tensor]);
    const uint64_t angles = std::min(shape_.tokens, shape_.context) * shape_.pairs();
    read_bytes =
        write_bytes + dense_bytes(tensors[positions_tensor]) + 2 * angles * dtype_bytes(arithmetic);
    patterns = 2;
    for (uint64_t pair = 0; pair < shape_.pairs(); ++pair) {
      frequencies_.push_back(
          std::pow(shape_.theta, -static_cast<double>(pair) / static_cast<double>(shape_.pairs())));
    }
  }

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    if (into.tensor == x_tensor) return fill_random(into, shape_.dtype, seed, Uniform{2});
    if (into.tensor == positions_tensor) return fill_positions(pattern, seed, into);
    std::vector<double> values(into.count);
    for (uint64_t i = 0; i < into.count; ++i) {
      const uint64_t position = (into.first + i) / shape_.pairs();
      const double angle =
          static_cast<double>(position) * frequencies_[(into.first + i) % shape_.pairs()];
      values[i] = into.tensor == cos_tensor ? std::cos(angle) : std::sin(angle);
    }
    encode(arithmetic, values, into.data);
  }

  Checked check(const Evidence& evidence) const override {
    const double roundoff = precision_of(arithmetic).roundoff;
    const auto sum_of = [&](double one, double other) {
      return Expected{one + other, 3 * roundoff * (std::abs(one) + std::abs(other))};
    };
    const uint64_t spacing = shape_.pairs_adjacent ? 2 : 1;
    const uint64_t apart = shape_.pairs_adjacent ? 1 : shape_.pairs();
    const auto reference = [&](uint64_t token, std::span<const double> x, std::span<Expected> y) {
      uint32_t position = 0;
      evidence.raw_input(positions_tensor, token, 1, &position);
      std::vector<double> cos(shape_.pairs());
      std::vector<double> sin(shape_.pairs());
      evidence.input(cos_tensor, position * shape_.pairs(), cos);
      evidence.input(sin_tensor, position * shape_.pairs(), sin);
      for (uint64_t head = 0; head < x.size(); head += shape_.head_dim) {
        for (uint64_t pair = 0, at = head; pair < shape_.pairs(); ++pair, at += spacing) {
          y[at] = sum_of(x[at] * cos[pair], -x[at + apart] * sin[pair]);
          y[at + apart] = sum_of(x[at + apart] * cos[pair], x[at] * sin[pair]);
        }
      }
    };
    return check_rows(evidence, y_tensor, shape_.heads * shape_.head_dim, reference);
  }

 private:
  enum : size_t { x_tensor, positions_tensor, cos_tensor, sin_tensor, y_tensor };

  /// The timed positions follow each other, as a prompt's do. The others are a batch's: anywhere.
  void fill_positions(uint64_t pattern, uint64_t seed, const assay_elements& into) const {
    const Random random(seed, positions_tensor);
    for (uint64_t i = 0; i < into.count; ++i) {
      const uint64_t token = into.first + i;
      const uint64_t start = random.choose(pattern == 0 ? 0 : token, shape_.context);
      static_cast<int32_t*>(into.data)[i] = static_cast<int32_t>((start + token) % shape_.context);
    }
  }

  RopeParams shape_;
  std::vector<double> frequencies_;  ///< Each pair's radians for one position.
};

Value rope_shape(uint64_t elements) {
  const double wanted = within_reach(elements);
  const uint64_t head_dim = std::max<uint64_t>(power_of_two_size(std::sqrt(wanted), 128), 2);
  const double rows = wanted / static_cast<double>(head_dim);
  const uint64_t heads = power_of_two_size(std::sqrt(rows), 32);
  const uint64_t tokens = round_size(rows / static_cast<double>(heads));
  return Value::Map{{"tokens", tokens},
                    {"heads", heads},
                    {"head_dim", head_dim},
                    {"context", std::min<uint64_t>(2 * tokens, 8192)}};
}

}  // namespace

void add_rope(Plugin& plugin) {
  add_workload<Rope>(plugin, {.name = "rope",
                              .help = "rotary position embedding, from tables of cosines and sines",
                              .params = RopeParams::fields(),
                              .shape = rope_shape});
}

}  // namespace assay::transformer
