// Fused attention with a running softmax. A task is a block of the queries that share one head of
// keys, so grouped heads pack them once. It walks over blocks of keys and values, packed in L2. For
// each strip of 6 queries, the scores against that block are made, softened and multiplied by the
// values without leaving L1: no more of the seq × seq matrix ever exists.
#include "kernels/cpu/attention.hpp"

#include <atomic>
#include <cmath>
#include <limits>

#include <assay/tensor.hpp>

#include "kernels/cpu/partition.hpp"
#include "kernels/cpu/primitives.hpp"

namespace assay::cpu {
namespace {

template <class Real>
class PlannedAttention : public PlannedKernel {
 public:
  PlannedAttention(const Attention& attention, Isa isa, const AttentionBlocking& most,
                   uint32_t threads)
      : problem_(attention),
        primitives_(primitives_for<Real>(isa)),
        group_(attention.heads / attention.kv_heads),
        scale_(Real(1 / std::sqrt(static_cast<double>(attention.head_dim)))),
        keys_(even_block(attention.kv_seq, most.keys, 2 * primitives_.tile_columns)),
        width_(round_up(attention.head_dim, primitives_.tile_columns)) {
    const size_t heads = attention.batch * attention.kv_heads;
    const size_t queries = attention.seq * group_;
    threads = threads_worth(4 * static_cast<double>(heads * queries * attention.head_dim) *
                                static_cast<double>(attention.kv_seq),
                            threads);
    // Several tasks for each thread, so that they end together.
    const size_t cuts = threads == 1 ? 1 : ceil_div(4 * size_t{threads}, heads);
    queries_ = even_block(queries, std::min(most.queries, ceil_div(queries, cuts)), tile_rows);
    blocks_ = ceil_div(queries, queries_);
    tasks_ = heads * blocks_;
    threads_ = static_cast<uint32_t>(std::min<size_t>(threads, tasks_));
    gathered_ = attention.is_paged() ? keys_ * width_ : 0;
    scratch_ = round_up(
        2 * (queries_ + keys_) * width_ + tile_rows * keys_ + gathered_ + 2 * queries_, 32);
  }

  uint32_t threads() const override { return threads_; }
  size_t workspace_bytes() const override { return threads_ * scratch_ * sizeof(Real); }

  void run(uint32_t thread, std::byte* workspace) const override {
    const Scratch scratch = lay_out(reinterpret_cast<Real*>(workspace) + thread * scratch_);
    // Causal tasks differ in length, so threads draw tickets. Each draws one too many, and the
    // last of those leaves the count ready for the next operation.
    size_t ticket = 0;
    while ((ticket = tickets_++) < tasks_) {
      const size_t head = ticket / blocks_;
      const size_t block = blocks_ - 1 - ticket % blocks_;  // The longest first.
      attend({head / problem_.kv_heads, head % problem_.kv_heads,
              Range{0, problem_.seq * group_}.piece(block * queries_, queries_)},
             scratch);
    }
    if (ticket == tasks_ + threads_ - 1) tickets_ = 0;
  }

 private:
  /// Queries are numbered by their position first, and then by their head in the group.
  struct Task {
    size_t batch;
    size_t kv_head;
    Range queries;
  };

  struct Scratch {
    Rows<Real> queries;
    Rows<Real> sums;
    Real* keys;
    Real* values;
    Rows<Real> scores;
    Real* gathered;
    RunningSoftmax<Real>* softmaxes;
  };

  Scratch lay_out(Real* room) const {
    const auto take = [&](size_t count) { return std::exchange(room, room + count); };
    return {{take(queries_ * width_), width_},
            {take(queries_ * width_), width_},
            take(keys_ * width_),
            take(keys_ * width_),
            {take(tile_rows * keys_), keys_},
            take(gathered_),
            reinterpret_cast<RunningSoftmax<Real>*>(room)};
  }

  /// A row of q or o.
  Matrix row_of(std::byte* tensor, const Task& task, size_t index) const {
    const size_t query = task.queries.first + index;
    const size_t position = task.batch * problem_.seq + query / group_;
    const size_t head = task.kv_head * group_ + query % group_;
    return Matrix{tensor, problem_.dtype, problem_.head_dim}.from(position * problem_.heads + head,
                                                                  0);
  }

  /// Rows of k or v. Those in pages are gathered first.
  Matrix rows_of(std::byte* tensor, const Task& task, Range keys, const Scratch& scratch) const {
    const auto from = [&](size_t key) {
      return Matrix{tensor, problem_.dtype, problem_.kv_heads * problem_.head_dim}.from(
          problem_.row_of_key(task.batch, key), task.kv_head * problem_.head_dim);
    };
    if (!problem_.is_paged()) return from(keys.first);
    const Rows<Real> to{scratch.gathered, width_};
    for (size_t done = 0; done < keys.count;) {
      const size_t count = problem_.neighbours_from(keys.first + done, keys.count - done);
      primitives_.read(from(keys.first + done), count, problem_.head_dim, to.from(done));
      done += count;
    }
    return {reinterpret_cast<std::byte*>(to.first), dtype_of<Real>, width_};
  }

  /// How many of `keys` a query sees.
  size_t visible(const Task& task, size_t index, Range keys) const {
    const size_t reach = problem_.keys_seen_by((task.queries.first + index) / group_,
                                               problem_.length_of(task.batch));
    return std::min(reach - std::min(reach, keys.first), keys.count);
  }

  void attend(const Task& task, const Scratch& scratch) const {
    const size_t dim = problem_.head_dim;
    const size_t count = task.queries.count;
    for (size_t i = 0; i < count; ++i) {
      primitives_.read(row_of(problem_.q, task, i), 1, dim, scratch.queries.from(i));
      scratch.softmaxes[i] = {std::numeric_limits<Real>::lowest(), 0};
    }
    std::fill_n(scratch.sums.first, count * width_, Real{0});

    const Range seen{0, visible(task, count - 1, {0, problem_.kv_seq})};
    for (size_t key = 0; key < seen.count; key += keys_) {
      const Range keys = seen.piece(key, keys_);
      primitives_.pack(rows_of(problem_.k, task, keys, scratch).transposed(), dim, keys.count,
                       scratch.keys);
      primitives_.pack(rows_of(problem_.v, task, keys, scratch), keys.count, dim, scratch.values);
      for (size_t i = 0; i < count; i += tile_rows) {
        attend_strip(task, Range{0, count}.piece(i, tile_rows), keys, scratch);
      }
    }

    for (size_t i = 0; i < count; ++i) {
      const Real total = scratch.softmaxes[i].total;
      const Epilogue divide{.d = row_of(problem_.o, task, i), .alpha = total > 0 ? 1. / total : 0};
      primitives_.finish(divide, 0, 0, dim, scratch.sums[i]);
    }
  }

  void attend_strip(const Task& task, Range strip, Range keys, const Scratch& scratch) const {
    const size_t dim = problem_.head_dim;
    const size_t tile_columns = primitives_.tile_columns;
    const size_t seen = visible(task, strip.end() - 1, keys);
    if (seen == 0) return;
    primitives_.multiply({.rows = strip.count,
                          .columns = round_up(seen, tile_columns),
                          .depth = dim,
                          .a = {scratch.queries[strip.first], width_},
                          .b = {scratch.keys, dim * tile_columns},
                          .sums = scratch.scores,
                          .accumulate = false,
                          .prefetch_a = false});

    for (size_t i = strip.first; i < strip.end(); ++i) {
      Real* scores = scratch.scores[i - strip.first];
      const size_t own = visible(task, i, keys);
      const Real shrink = primitives_.soften(scores, own, scale_, scratch.softmaxes[i]);
      std::fill(scores + own, scores + seen, Real{0});
      if (shrink == 1) continue;
      for (size_t j = 0; j < dim; ++j) scratch.sums[i][j] *= shrink;
    }

    primitives_.multiply({.rows = strip.count,
                          .columns = width_,
                          .depth = seen,
                          .a = {scratch.scores.first, keys_},
                          .b = {scratch.values, keys.count * tile_columns},
                          .sums = scratch.sums.from(strip.first),
                          .accumulate = true,
                          .prefetch_a = false});
  }

  Attention problem_;
  Primitives<Real> primitives_;
  size_t group_;  ///< Heads of queries for each head of keys.
  Real scale_;
  size_t keys_;
  size_t width_;  ///< head_dim, in whole tiles.
  size_t queries_ = 0;
  size_t blocks_ = 0;
  size_t tasks_ = 0;
  uint32_t threads_ = 0;
  size_t gathered_ = 0;
  size_t scratch_ = 0;
  alignas(128) mutable std::atomic<size_t> tickets_ = 0;
};

}  // namespace

std::unique_ptr<PlannedKernel> plan_attention(const Attention& attention, Isa isa,
                                              const AttentionBlocking& blocking, uint32_t threads) {
  if (attention.dtype == ASSAY_F64) {
    return std::make_unique<PlannedAttention<double>>(attention, isa, blocking, threads);
  }
  return std::make_unique<PlannedAttention<float>>(attention, isa, blocking, threads);
}

}  // namespace assay::cpu
