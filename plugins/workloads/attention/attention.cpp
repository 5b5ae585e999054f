// o = softmax(q k / sqrt(head_dim)) v, for each head.
#include <assay/random.hpp>
#include <assay/sampling.hpp>
#include <assay/shaping.hpp>
#include <assay/tally.hpp>

#include "inputs.hpp"
#include "means.hpp"
#include "reference.hpp"

namespace assay::attention {
namespace {

class Attention : public Problem {
 public:
  explicit Attention(const Value& params) : shape_(params), patterns_(patterns_of(shape_)) {
    const auto& [dtype, batch, heads, kv_heads, seq, kv_seq, head_dim, causal] = shape_;
    tensors = {make_tensor("q", ASSAY_ROLE_IN, dtype, {batch, seq, heads, head_dim}),
               make_tensor("k", ASSAY_ROLE_IN, dtype, {batch, kv_seq, kv_heads, head_dim}),
               make_tensor("v", ASSAY_ROLE_IN, dtype, {batch, kv_seq, kv_heads, head_dim}),
               make_tensor("o", ASSAY_ROLE_OUT, dtype, {batch, seq, heads, head_dim})};
    const uint64_t masked = causal ? product({seq, seq - 1}) / 2 : 0;
    flops = product({4, batch, heads, head_dim, product({seq, kv_seq}) - masked});
    write_bytes = dense_bytes(tensors[o_tensor]);
    read_bytes = write_bytes + product({2, dense_bytes(tensors[k_tensor])});
    arithmetic = dtype;
    patterns = patterns_.size();
  }

  void fill(uint64_t index, uint64_t seed, const assay_elements& into) const override {
    fill_input(shape_, patterns_.at(index), seed, into);
  }

  Checked check(const Evidence& evidence) const override {
    const uint64_t band = affordable_band([&](uint64_t side) {
      return shape_.batch * shape_.heads * ceil_div(shape_.seq, side) * shape_.kv_seq *
             (2 * shape_.head_dim + 32);
    });
    const Pattern pattern = patterns_.at(evidence.pattern());
    if (pattern == equal_weights) {
      Checked checked = compare_means(evidence, shape_).verdict();
      if (band > 1) checked.coverage = "every element of equal weights";
      return checked;
    }
    // An overflow or a narrower type spoils every row, so few need be worked out to see it.
    const bool few_will_do = pattern != random_scores && band > 1;
    return compare_sample(evidence, few_will_do ? 16 * band : band).verdict();
  }

 private:
  /// Whole rows of every head. The last query, which is always among them, sees every key.
  Tally compare_sample(const Evidence& evidence, uint64_t band) const {
    std::vector<uint64_t> changed;
    for (const size_t tensor : {q_tensor, o_tensor}) {
      for (const uint64_t index : evidence.changed(tensor)) {
        changed.push_back(index / shape_.head_dim / shape_.heads % shape_.seq);
      }
    }
    const uint64_t rest = shape_.batch * shape_.heads * shape_.head_dim;
    const AxisSample queries(shape_.seq, band_along(shape_.seq, rest, band),
                             Random(evidence.seed(), 0), changed);

    const uint64_t group = std::clamp<uint64_t>(4096 / shape_.head_dim, 1, 32);
    const uint64_t groups = ceil_div(queries.size(), group);
    const auto compare = [&](uint64_t task, Tally& tally) {
      const uint64_t head = task / groups;
      compare_rows(evidence, head / shape_.heads, head % shape_.heads,
                   queries.group(task % groups, group), tally);
    };
    return tally_in_parallel(evidence, o_tensor, shape_.batch * shape_.heads * groups, compare);
  }

  void compare_rows(const Evidence& evidence, uint64_t item, uint64_t head,
                    const std::vector<uint64_t>& queries, Tally& tally) const {
    const auto start_of = [&](uint64_t query) {
      return ((item * shape_.seq + query) * shape_.heads + head) * shape_.head_dim;
    };
    const Allowances allowed(shape_, shape_.keys_seen_by(queries.back()),
                             patterns_.at(evidence.pattern()));
    std::vector<double> line(shape_.head_dim);
    std::vector<Row> rows;
    std::vector<uint64_t> indices;
    for (const uint64_t query : queries) {
      evidence.input(q_tensor, start_of(query), line);
      rows.emplace_back(line);
      for (uint64_t i = 0; i < shape_.head_dim; ++i) indices.push_back(start_of(query) + i);
    }

    std::vector<double> value(shape_.head_dim);
    for (uint64_t key = 0; key < shape_.keys_seen_by(queries.back()); ++key) {
      const uint64_t kv_head = shape_.kv_head_of(head);
      const uint64_t start =
          ((item * shape_.kv_seq + key) * shape_.kv_heads + kv_head) * shape_.head_dim;
      evidence.input(k_tensor, start, line);
      evidence.input(v_tensor, start, value);
      for (size_t row = 0; row < rows.size(); ++row) {
        if (key < shape_.keys_seen_by(queries[row]))
          rows[row].add(line.data(), value.data(), allowed);
      }
    }

    std::vector<double> found(indices.size());
    gather(evidence, o_tensor, 0, indices, found.data());
    for (size_t at = 0; at < indices.size(); ++at) {
      tally.compare(indices[at], found[at],
                    rows[at / shape_.head_dim].expected(at % shape_.head_dim, allowed));
    }
  }

  AttentionParams shape_;
  std::vector<Pattern> patterns_;
};

/// The work grows as the square of a sequence, so sequences stop at 1024 and then grow in number.
Value shape(uint64_t elements) {
  const double wanted = within_reach(elements);
  const uint64_t head_dim = power_of_two_size(std::sqrt(wanted), 64);
  const double rows = wanted / static_cast<double>(head_dim);
  const double heads = std::min(std::ceil(rows / 1024), 8.0);
  const double batch = std::ceil(rows / 1024 / heads);
  return Value::Map{{"batch", static_cast<uint64_t>(batch)},
                    {"heads", static_cast<uint64_t>(heads)},
                    {"seq", round_size(rows / heads / batch)},
                    {"head_dim", head_dim}};
}

}  // namespace
}  // namespace assay::attention

ASSAY_PLUGIN(plugin) {
  assay::add_workload<assay::attention::Attention>(plugin,
                                                   {.name = "attention",
                                                    .help = "o = softmax(q k / sqrt(head_dim)) v",
                                                    .params = assay::AttentionParams::fields(),
                                                    .shape = assay::attention::shape});
}
