// o = softmax(q k / sqrt(head_dim)) v, for each head.
#include <assay/random.hpp>
#include <assay/sampling.hpp>
#include <assay/shaping.hpp>
#include <assay/tally.hpp>

#include "inputs.hpp"
#include "kv_cache.hpp"
#include "means.hpp"
#include "reference.hpp"

namespace assay::attention {
namespace {

class Attention : public Problem {
 public:
  explicit Attention(const Value& params) : shape_(params), patterns_(patterns_of(shape_)) {
    const auto queries = [&](const char* name, uint32_t role) {
      return make_tensor(name, role, shape_.dtype,
                         {shape_.batch, shape_.seq, shape_.heads, shape_.head_dim});
    };
    tensors = {queries("q", ASSAY_ROLE_IN), cache_tensor("k"), cache_tensor("v")};
    if (shape_.is_paged()) {
      tensors.push_back(make_tensor("page_table", ASSAY_ROLE_IN, ASSAY_I32,
                                    {shape_.batch, shape_.pages_per_sequence()}));
    }
    if (shape_.is_uneven())
      tensors.push_back(make_tensor("lengths", ASSAY_ROLE_IN, ASSAY_I32, {shape_.batch}));
    tensors.push_back(queries("o", ASSAY_ROLE_OUT));
    count_work();
    arithmetic = shape_.dtype;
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

  /// The pages must stay a permutation, and the lengths must keep their sum.
  bool may_mix(size_t tensor) const override { return tensor <= v_tensor; }

 private:
  Tensor cache_tensor(const char* name) const {
    const bool paged = shape_.is_paged();
    return make_tensor(
        name, ASSAY_ROLE_IN, shape_.dtype,
        {paged ? shape_.batch * shape_.pages_per_sequence() : shape_.batch,
         paged ? shape_.page_size : shape_.kv_seq, shape_.kv_heads, shape_.head_dim});
  }

  /// Keys past a sequence's length are no work, and the page table and lengths are too little.
  void count_work() {
    uint64_t keys = shape_.is_uneven() ? 0 : shape_.batch * shape_.kv_seq;
    for (uint64_t rank = 0; shape_.is_uneven() && rank < shape_.batch; ++rank)
      keys += shape_.length_of_rank(rank);
    const uint64_t seq = shape_.seq;
    const uint64_t masked = shape_.causal ? product({shape_.batch, seq, seq - 1}) / 2 : 0;
    flops = product({4, shape_.heads, shape_.head_dim, product({seq, keys}) - masked});
    write_bytes = dense_bytes(tensors[q_tensor]);
    read_bytes = write_bytes +
                 product({2, keys, shape_.kv_heads, shape_.head_dim, dtype_bytes(shape_.dtype)});
  }

  /// Whole rows of every head. The last query, which is always among them, sees every key.
  Tally compare_sample(const Evidence& evidence, uint64_t band) const {
    std::vector<uint64_t> changed;
    for (const size_t tensor : {size_t{q_tensor}, o_tensor(shape_)}) {
      for (const uint64_t index : evidence.changed(tensor)) {
        changed.push_back(index / shape_.head_dim / shape_.heads % shape_.seq);
      }
    }
    const uint64_t rest = shape_.batch * shape_.heads * shape_.head_dim;
    const AxisSample queries(shape_.seq, band_along(shape_.seq, rest, band),
                             Random(evidence.seed(), 0), changed);

    const KvCache cache(evidence, shape_);
    const uint64_t shared = shape_.heads / shape_.kv_heads * shape_.head_dim;
    const uint64_t group = std::clamp<uint64_t>(4096 / shared, 1, 32);
    const uint64_t groups = ceil_div(queries.size(), group);
    const auto compare = [&](uint64_t task, Tally& tally) {
      const uint64_t kv_head = task / groups;
      compare_rows(evidence, cache, kv_head / shape_.kv_heads, kv_head % shape_.kv_heads,
                   queries.group(task % groups, group), tally);
    };
    return tally_in_parallel(evidence, o_tensor(shape_), shape_.batch * shape_.kv_heads * groups,
                             compare);
  }

  /// The heads that share a head of keys go together, as making a key costs more than using it.
  void compare_rows(const Evidence& evidence, const KvCache& cache, uint64_t item, uint64_t kv_head,
                    const std::vector<uint64_t>& queries, Tally& tally) const {
    const uint64_t heads = shape_.heads / shape_.kv_heads;
    const uint64_t keys = cache.keys_seen_by(item, queries.back());
    const Allowances allowed(shape_, keys, patterns_.at(evidence.pattern()));
    std::vector<double> line(shape_.head_dim);
    std::vector<Row> rows;
    std::vector<uint64_t> indices;
    for (const uint64_t query : queries) {
      for (uint64_t head = kv_head * heads; head < (kv_head + 1) * heads; ++head) {
        const uint64_t start = ((item * shape_.seq + query) * shape_.heads + head) * line.size();
        evidence.input(q_tensor, start, line);
        rows.emplace_back(line);
        for (uint64_t i = 0; i < line.size(); ++i) indices.push_back(start + i);
      }
    }

    std::vector<double> value(shape_.head_dim);
    for (uint64_t key = 0; key < keys; ++key) {
      const uint64_t start = cache.start_of(item, key) + kv_head * shape_.head_dim;
      evidence.input(k_tensor, start, line);
      evidence.input(v_tensor, start, value);
      for (size_t row = 0; row < rows.size(); ++row) {
        if (key < cache.keys_seen_by(item, queries[row / heads]))
          rows[row].add(line.data(), value.data(), allowed);
      }
    }

    std::vector<double> found(indices.size());
    gather(evidence, o_tensor(shape_), 0, indices, found.data());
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
