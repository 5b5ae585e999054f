// o = softmax(q k / sqrt(head_dim)) v, for each head.
#include <assay/random.hpp>
#include <assay/sampling.hpp>
#include <assay/shaping.hpp>
#include <assay/tally.hpp>

#include "reference.hpp"

namespace assay::attention {
namespace {

enum : size_t { q_tensor, k_tensor, v_tensor, o_tensor };

/// Random scores leave most keys too light to be missed. With q = 0 and v = 1 or -1, every key
/// weighs the same, and one too few or too many shows in any row.
constexpr uint64_t equal_weights_pattern = 1;

class Attention : public Problem {
 public:
  explicit Attention(const Value& params)
      : dtype_(dtype_named(params["dtype"].text())),
        batch_(params["batch"].count()),
        heads_(params["heads"].count()),
        kv_heads_(params["kv_heads"].count()),
        seq_(params["seq"].count()),
        kv_seq_(params["kv_seq"].count()),
        head_dim_(params["head_dim"].count()),
        causal_(params["causal"].flag()) {
    if (heads_ % kv_heads_ != 0) {
      throw Invalid("kv_heads is " + std::to_string(kv_heads_) + "; make it divide heads, " +
                    std::to_string(heads_));
    }
    if (causal_ && kv_seq_ < seq_) {
      throw Invalid(
          "kv_seq leaves the first queries no key under a causal mask; make it at least " +
          std::to_string(seq_));
    }
    tensors = {make_tensor("q", ASSAY_ROLE_IN, dtype_, {batch_, seq_, heads_, head_dim_}),
               make_tensor("k", ASSAY_ROLE_IN, dtype_, {batch_, kv_seq_, kv_heads_, head_dim_}),
               make_tensor("v", ASSAY_ROLE_IN, dtype_, {batch_, kv_seq_, kv_heads_, head_dim_}),
               make_tensor("o", ASSAY_ROLE_OUT, dtype_, {batch_, seq_, heads_, head_dim_})};
    const uint64_t masked = causal_ ? product({seq_, seq_ - 1}) / 2 : 0;
    flops = product({4, batch_, heads_, head_dim_, product({seq_, kv_seq_}) - masked});
    write_bytes = element_bytes(tensors[o_tensor]);
    read_bytes = write_bytes + product({2, element_bytes(tensors[k_tensor])});
    arithmetic = dtype_;
    patterns = 2;
  }

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    if (pattern == equal_weights_pattern) {
      fill_random(into, dtype_, seed, Integers{.density = into.tensor == q_tensor ? 0.0 : 1.0});
    } else {
      // Scores get a deviation of 1.7. Flatter weights would average every answer towards zero.
      fill_random(into, dtype_, seed, Uniform{into.tensor == v_tensor ? 1 : 2.25});
    }
  }

  /// Whole rows of every head. The last query, which is always among them, sees every key.
  Checked check(const Evidence& evidence) const override {
    const uint64_t band = affordable_band([&](uint64_t side) {
      return batch_ * heads_ * ceil_div(seq_, side) * kv_seq_ * (2 * head_dim_ + 32);
    });
    std::vector<uint64_t> changed;
    for (const uint64_t index : evidence.changed(q_tensor)) {
      changed.push_back(index / head_dim_ / heads_ % seq_);
    }
    const uint64_t rest = batch_ * heads_ * head_dim_;
    const AxisSample queries(seq_, band_along(seq_, rest, band), Random(evidence.seed(), 0),
                             changed);

    const uint64_t group = std::clamp<uint64_t>(4096 / head_dim_, 1, 32);
    const uint64_t groups = ceil_div(queries.size(), group);
    const auto compare = [&](uint64_t task, Tally& tally) {
      const uint64_t head = task / groups;
      compare_rows(evidence, head / heads_, head % heads_, queries.group(task % groups, group),
                   tally);
    };
    return tally_in_parallel(evidence, o_tensor, batch_ * heads_ * groups, compare).verdict();
  }

 private:
  uint64_t keys_seen_by(uint64_t query) const {
    return causal_ ? query + 1 + kv_seq_ - seq_ : kv_seq_;
  }

  void compare_rows(const Evidence& evidence, uint64_t item, uint64_t head,
                    const std::vector<uint64_t>& queries, Tally& tally) const {
    const auto start_of = [&](uint64_t query) {
      return ((item * seq_ + query) * heads_ + head) * head_dim_;
    };
    const Allowances allowed(dtype_, head_dim_, keys_seen_by(queries.back()),
                             evidence.pattern() == equal_weights_pattern);
    std::vector<double> line(head_dim_);
    std::vector<Row> rows;
    std::vector<uint64_t> indices;
    for (const uint64_t query : queries) {
      evidence.input(q_tensor, start_of(query), line);
      rows.emplace_back(line);
      for (uint64_t i = 0; i < head_dim_; ++i) indices.push_back(start_of(query) + i);
    }

    std::vector<double> value(head_dim_);
    for (uint64_t key = 0; key < keys_seen_by(queries.back()); ++key) {
      const uint64_t kv_head = head / (heads_ / kv_heads_);
      const uint64_t start = ((item * kv_seq_ + key) * kv_heads_ + kv_head) * head_dim_;
      evidence.input(k_tensor, start, line);
      evidence.input(v_tensor, start, value);
      for (size_t row = 0; row < rows.size(); ++row) {
        if (key < keys_seen_by(queries[row])) rows[row].add(line.data(), value.data(), allowed);
      }
    }

    std::vector<double> found(indices.size());
    gather(evidence, o_tensor, 0, indices, found.data());
    for (size_t at = 0; at < indices.size(); ++at) {
      tally.compare(indices[at], found[at], rows[at / head_dim_].expected(at % head_dim_, allowed));
    }
  }

  assay_dtype dtype_;
  uint64_t batch_, heads_, kv_heads_, seq_, kv_seq_, head_dim_;
  bool causal_;
};

std::vector<Field> fields() {
  return {
      size_field("batch", "sequences").fallback("1"),
      size_field("heads", "heads of queries").fallback("8"),
      size_field("kv_heads", "heads of keys and values").fallback("heads"),
      size_field("seq", "queries").fallback("1024"),
      size_field("kv_seq", "keys").fallback("seq"),
      size_field("head_dim", "elements in each query, key and value").fallback("64"),
      bool_field("causal", "the last query sees every key, and each before it one fewer"),
      dtype_field(),
  };
}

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
                                                    .params = assay::attention::fields(),
                                                    .shape = assay::attention::shape});
}
