// usage: kernels_alone UNIT...
// Checks the kernels of GEMM, convolution, attention and rows with no host and no plugins, so that
// it is quick to build for another processor and to emulate. That processor must have just these
// units.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <random>
#include <span>
#include <string>
#include <vector>

#include <assay/floating.hpp>
#include <assay/value.hpp>

#include "kernels/cpu/decode.hpp"
#include "kernels/cpu/depthwise.hpp"
#include "kernels/cpu/gemm.hpp"
#include "kernels/cpu/row_operators.hpp"

namespace assay::cpu::alone {

std::mt19937 numbers;
size_t checked = 0;
size_t wrong = 0;

/// Random values of a type, as doubles and as a solution gets them.
struct Values {
  assay_dtype dtype;
  std::vector<double> exact;
  std::vector<std::byte> stored;

  Values(assay_dtype type, size_t count)
      : dtype(packed_type(type)), exact(count), stored(count * dtype_bytes(type)) {
    const double range = type == ASSAY_I8 ? 128 : dtype_bits(type) == 4 ? 8 : 1;
    for (double& value : exact) {
      value = std::uniform_real_distribution(-range, range)(numbers);
      if (is_integer(type)) value = std::floor(value);
    }
    encode(type, exact, stored.data());
    decode(type, stored.data(), exact);
    for (size_t at = 0; dtype != type && at < count / 2; ++at) {
      stored[at] = stored[2 * at] | stored[2 * at + 1] << 4U;
    }
  }

  void set(size_t at, double value) {
    exact[at] = value;
    encode(dtype, exact, stored.data());
  }

  /// `lines` by `k`, stored so or transposed.
  Matrix as_lines(size_t lines, size_t k, bool by_line) {
    if (!by_line) return {stored.data(), dtype, 1, lines};
    return {stored.data(), dtype, dtype_bits(dtype) == 4 ? k / 2 : k};
  }
};

struct Sum {
  double value = 0;
  double magnitude = 0;

  void add(double term) {
    value += term;
    magnitude += std::abs(term);
  }
};

struct alignas(64) Line {
  std::byte bytes[64];
};

/// Each output may err by `share` of its sum's magnitude, and by its own rounding. NaN must stay.
void compare(const std::string& name, Values& out, double share, const std::vector<Sum>& sums) {
  decode(out.dtype, out.stored.data(), out.exact);
  const Precision stored = precision_of(out.dtype);
  ++checked;
  for (size_t at = 0; at < sums.size(); ++at) {
    const double bound =
        share * sums[at].magnitude + stored.roundoff * std::abs(sums[at].value) + stored.underflow;
    if (std::abs(out.exact[at] - sums[at].value) <= bound) continue;
    if (std::isnan(out.exact[at]) && std::isnan(sums[at].value)) continue;
    std::printf("%s: element %zu is %g, not %g\n", name.c_str(), at, out.exact[at], sums[at].value);
    ++wrong;
    return;
  }
}

/// Runs the kernel, and holds its output to the workloads' bound on random inputs.
void check(const std::string& name, const PlannedKernel& kernel, Values& out, assay_dtype in,
           size_t k, const std::vector<Sum>& sums) {
  std::vector<Line> workspace(kernel.workspace_bytes() / 64 + 1);
  kernel.repack(workspace.front().bytes);
  for (uint32_t thread = 0; thread < kernel.threads(); ++thread)
    kernel.run(thread, workspace.front().bytes);

  const double u = out.dtype == ASSAY_I32 ? 0 : in == ASSAY_F64 ? 0x1p-53 : 0x1p-24;
  const double roundings = dtype_bytes(in) > 2 ? 16 : 16 + 4 * std::sqrt(k);
  compare(name, out, roundings * u, sums);
}

void check_gemm(assay_dtype a_type, assay_dtype b_type, const Shape& shape, bool a_by_line,
                bool b_by_line) {
  const auto [batch, m, n, k] = shape;
  const assay_dtype sum_dtype = is_integer(a_type)    ? ASSAY_I32
                                : a_type == ASSAY_F64 ? ASSAY_F64
                                                      : ASSAY_F32;
  Values a(a_type, m * k);
  Values b(b_type, n * k);
  const size_t block = b_type == ASSAY_F4E2M1 ? 32 : 0;
  const size_t blocks = ceil_div(k, 32);
  std::vector<Float8E8M0> scales(n * blocks);
  for (Float8E8M0& scale : scales) scale = Float8E8M0(block == 0 ? 1 : 1U << numbers() % 4);

  std::vector<Sum> sums(m * n);
  for (size_t at = 0; at < m * n; ++at) {
    for (size_t step = 0, i = at / n, j = at % n; step < k; ++step) {
      sums[at].add(a.exact[a_by_line ? i * k + step : step * m + i] *
                   b.exact[b_by_line ? j * k + step : step * n + j] *
                   scales[j * blocks + step / 32]);
    }
  }

  Gemm gemm{shape, sum_dtype, {a.as_lines(m, k, a_by_line)}, {b.as_lines(n, k, b_by_line)}, {}, {}};
  if (block != 0)
    gemm.b = {
        gemm.b.values, {reinterpret_cast<std::byte*>(scales.data()), ASSAY_F8E8M0, blocks}, block};
  std::vector<Arithmetic> ways;
  if (sum_dtype != ASSAY_I32) ways.push_back({Isa::baseline});
  for (const Unit& unit : units_for(gemm)) ways.push_back({unit.isa, unit});
  for (const Arithmetic& way : ways) {
    Values d(dtype_bytes(a_type) == 2 && a_by_line ? a_type : sum_dtype, m * n);
    gemm.epilogue.d = d.as_lines(m, n, true);
    const std::string name = dtype_name(a_type)
                                 .append(" by ")
                                 .append(dtype_name(b_type))
                                 .append(" on ")
                                 .append(way.unit ? way.unit->name : "floats");
    check(name, *plan_gemm(gemm, {way, {12, 32, 32}, false}, 2), d, a_type, k, sums);
  }
}

std::vector<Sum> convolved(const Conv2d& conv, const Values& x, const Values& f) {
  std::vector<Sum> sums(conv.pixels() * conv.k);
  const size_t channels = conv.group_channels();
  for (size_t at = 0; at < sums.size(); ++at) {
    const size_t filter = at % conv.k;
    for (size_t term = 0; term < conv.depth(); ++term) {
      const size_t row = at / conv.k / conv.q + term / channels / conv.s - conv.pad;
      const size_t column = at / conv.k % conv.q + term / channels % conv.s - conv.pad;
      const size_t channel = filter / conv.group_filters() * channels + term % channels;
      if (row >= conv.h || column >= conv.w) continue;
      sums[at].add(x.exact[(row * conv.w + column) * conv.c + channel] *
                   f.exact[filter * conv.depth() + term]);
    }
  }
  return sums;
}

void check_conv2d(assay_dtype dtype, int groups) {
  Conv2d conv(Value::Map{{"batch", 1},
                         {"h", 12},
                         {"w", 13},
                         {"c", 19},
                         {"k", 19},
                         {"r", 3},
                         {"s", 3},
                         {"stride", 1},
                         {"pad", 1},
                         {"dilation", 1},
                         {"groups", groups},
                         {"dtype", dtype_name(dtype)}});
  Values x(dtype, conv.h * conv.w * conv.c);
  Values f(dtype, conv.k * conv.depth());
  const std::vector<Sum> sums = convolved(conv, x, f);
  const auto check_plan = [&](const char* name, const auto& plan) {
    Values y(dtype, sums.size());
    conv.x = x.stored.data();
    conv.f = f.stored.data();
    conv.y = y.stored.data();
    check(dtype_name(dtype).append(" conv2d, ").append(name), *plan(), y, dtype, conv.depth(),
          sums);
  };
  const Blocking blocking{30, 16, 64};
  if (is_depthwise(conv))
    return check_plan("depthwise", [&] { return plan_depthwise(conv, Isa::baseline, 2); });
  check_plan("gathered", [&] { return plan_conv2d(conv, {Isa::baseline}, blocking, 2); });
  if (suits_direct_conv2d(conv)) {
    check_plan("direct", [&] { return plan_direct_conv2d(conv, Isa::baseline, blocking, 2); });
  }
  for (const Unit& unit : units_for(dtype)) {
    check_plan(unit.name, [&] { return plan_conv2d(conv, {unit.isa, unit}, blocking, 2); });
  }
}

/// One query for each of five heads, by both kernels. The last head's has a NaN.
void check_attention(assay_dtype dtype) {
  constexpr size_t heads = 5;
  constexpr size_t keys = 37;
  constexpr size_t dim = 16;
  Values q(dtype, heads * dim);
  Values k(dtype, keys * dim);
  Values v(dtype, keys * dim);
  q.set(heads * dim - 1, NAN);
  std::vector<Sum> sums(heads * dim);
  for (size_t head = 0; head < heads; ++head) {
    std::vector<double> weights(keys);
    for (size_t at = 0; at < keys * dim; ++at)
      weights[at / dim] += q.exact[head * dim + at % dim] * k.exact[at] / std::sqrt(dim);
    double total = 0;
    for (const double score : weights) total += std::exp(score);
    for (size_t at = 0; at < keys * dim; ++at)
      sums[head * dim + at % dim].add(std::exp(weights[at / dim]) / total * v.exact[at]);
  }

  const AttentionParams shape(Value::Map{{"batch", 1},
                                         {"heads", heads},
                                         {"kv_heads", 1},
                                         {"seq", 1},
                                         {"kv_seq", keys},
                                         {"head_dim", dim},
                                         {"min_kv_seq", keys},
                                         {"page_size", 0},
                                         {"causal", false},
                                         {"dtype", dtype_name(dtype)}});
  for (const bool decodes : {false, true}) {
    if (decodes && !can_decode(shape, Isa::baseline)) continue;
    Values o(dtype, sums.size());
    const Attention attention{shape,           q.stored.data(), k.stored.data(), v.stored.data(),
                              o.stored.data(), nullptr,         nullptr};
    const auto kernel = decodes ? plan_decode(attention, Isa::baseline, 16, 1)
                                : plan_attention(attention, Isa::baseline, {6, 16}, 1);
    check(dtype_name(dtype).append(decodes ? " decoding" : " attention"), *kernel, o, dtype, keys,
          sums);
  }
}

/// Three rows, of which the last has a NaN. For rope each is one head.
void check_rows(assay_dtype dtype, RowOperator op, bool pairs_adjacent) {
  constexpr size_t rows = 3;
  constexpr size_t columns = 86;
  constexpr size_t pairs = columns / 2;
  constexpr std::array<int32_t, rows> positions{2, 0, 1};
  Values x(dtype, rows * columns);
  Values factor(dtype, rows * columns);
  Values cos(computed_in(dtype), rows * pairs);
  Values sin(computed_in(dtype), rows * pairs);
  x.set(rows * columns - 20, NAN);

  std::vector<Sum> sums(rows * columns);
  for (size_t at = 0; at < sums.size(); ++at) {
    const size_t i = at % columns;
    const std::span row = std::span(x.exact).subspan(at - i, columns);
    double total = 0;
    for (const double each : row)
      total += op == RowOperator::softmax ? std::exp(each) : each * each;
    if (op == RowOperator::rmsnorm) {
      sums[at].add(row[i] / std::sqrt(total / columns) * factor.exact[i]);
    } else if (op == RowOperator::softmax) {
      sums[at].add(std::exp(row[i]) / total);
    } else if (op == RowOperator::swiglu) {
      sums[at].add(row[i] / (1 + std::exp(-row[i])) * factor.exact[at]);
    } else {
      const size_t other = pairs_adjacent ? i ^ 1U : (i + pairs) % columns;
      const size_t angle = positions[at / columns] * pairs + (pairs_adjacent ? i / 2 : i % pairs);
      sums[at].add(row[i] * cos.exact[angle]);
      sums[at].add((i < other ? -1 : 1) * row[other] * sin.exact[angle]);
    }
  }

  Values y(dtype, sums.size());
  const RowOperands operands{.x = x.stored.data(),
                             .factor = factor.stored.data(),
                             .y = y.stored.data(),
                             .columns = columns,
                             .streaming = true,
                             .positions = positions.data(),
                             .cos = cos.stored.data(),
                             .sin = sin.stored.data(),
                             .head_dim = columns,
                             .pairs_adjacent = pairs_adjacent};
  std::vector<Line> scratch(row_scratch_bytes(operands, dtype, op) / 64);
  row_kernel(Isa::baseline, dtype, op)(operands, {0, rows}, scratch.front().bytes);
  const bool is_rough =
      dtype == ASSAY_BF16 && (op == RowOperator::softmax || op == RowOperator::swiglu);
  const char* name = std::array{" rmsnorm", " softmax", " swiglu", " rope"}.at(size_t(op));
  compare(dtype_name(dtype).append(name), y,
          is_rough ? 0x1p-8 : 16 * precision_of(computed_in(dtype)).roundoff, sums);
}

/// The peak's kernel must add what the unit's micro-kernel adds. Small integers make that exact.
void check_peak(const Unit& unit) {
  constexpr size_t side = TileSums::side;
  const Packer packer({unit.isa, unit});
  Values codes(ASSAY_I4, 2 * side * 32);
  const Operand both{codes.as_lines(2 * side, 32, true)};
  std::vector<float> rows(side * 16), panels(piece_lines * 16), ends(3 * side * side),
      expected(side * side);
  packer.pack_rows(both, {0, side}, {0, 32}, {rows.data(), 16});
  packer.pack_panels(both, {side, side}, {0, 32}, unit.tile_columns, panels.data());
  const size_t words = packer.words(32);
  unit.peak({ends.data(), ends.data(), 3, 2, words, {rows.data(), 16}, panels.data()});
  for (size_t turn = 0; turn < 8; ++turn) {
    const size_t row = turn % 4 * 4;
    unit.multiply({4,
                   side,
                   words,
                   {&rows[row * 16], 16},
                   {panels.data(), words * unit.tile_columns},
                   {&expected[row * side], side},
                   true,
                   false});
  }
  ++checked;
  const auto bits = [](float word) { return std::bit_cast<uint32_t>(word); };
  if (std::ranges::equal(expected, std::span(ends).last(side * side), {}, bits, bits)) return;
  std::printf("the peak of %s is wrong\n", unit.name);
  ++wrong;
}

}  // namespace assay::cpu::alone

int main(int count, char** arguments) {
  using namespace assay::cpu;
  using namespace assay::cpu::alone;
  std::vector<std::string> names;
  for (const assay_dtype dtype : {ASSAY_I8, ASSAY_BF16}) {
    for (const Unit& unit : units_for(dtype)) {
      names.emplace_back(unit.name);
      if (unit.peak != nullptr) check_peak(unit);
    }
  }
  if (names != std::vector<std::string>(arguments + 1, arguments + count)) {
    std::puts("the processor's units are not those that were named");
    return 1;
  }

  for (const Shape& shape : {Shape{1, 1, 21, 300}, Shape{1, 5, 9, 98}, Shape{1, 41, 39, 134}}) {
    for (const assay_dtype dtype :
         {ASSAY_F32, ASSAY_F64, ASSAY_F16, ASSAY_BF16, ASSAY_I8, ASSAY_F8E4M3, ASSAY_F8E5M2}) {
      check_gemm(dtype, dtype, shape, true, true);
      check_gemm(dtype, dtype, shape, shape.m == 5, false);
    }
    check_gemm(ASSAY_I8, ASSAY_I4, shape, true, true);
    check_gemm(ASSAY_BF16, ASSAY_F4E2M1, shape, true, true);
  }
  for (const assay_dtype dtype : {ASSAY_F32, ASSAY_F16, ASSAY_BF16}) {
    for (const int groups : {1, 19}) check_conv2d(dtype, groups);
  }
  for (const assay_dtype dtype : {ASSAY_F32, ASSAY_F64, ASSAY_F16, ASSAY_BF16}) {
    check_attention(dtype);
    for (const RowOperator op : {RowOperator::rmsnorm, RowOperator::softmax, RowOperator::swiglu})
      check_rows(dtype, op, false);
    for (const bool adjacent : {false, true}) check_rows(dtype, RowOperator::rope, adjacent);
  }
  std::printf("%zu of %zu checks failed\n", wrong, checked);
  return wrong == 0 ? 0 : 1;
}
