// The keys of all sequences are cut evenly among the threads, however uneven the lengths. A thread
// takes a block of neighbouring keys with all their heads, which is one run of memory, and uses it
// where it lies: each key meets up to four heads of queries in registers. Prefetches run a little
// ahead, from the keys on to their values and from those to the next page. The last thread to
// finish joins the sequences that several have shared.
#include "kernels/cpu/decode.hpp"

#include <atomic>
#include <cmath>

#include <assay/tensor.hpp>

#include "kernels/cpu/partition.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/decode.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/decode-inl.hpp"

#if HWY_ONCE
namespace assay::cpu {
namespace {

DecodeSteps steps_for(Isa isa, assay_dtype dtype) {
  if (dtype == ASSAY_BF16) return ASSAY_FOR_ISA(isa, decode_steps<BFloat16>)();
  if (dtype == ASSAY_F16) return ASSAY_FOR_ISA(isa, decode_steps<Float16>)();
  return ASSAY_FOR_ISA(isa, decode_steps<float>)();
}

class PlannedDecode : public PlannedKernel {
 public:
  PlannedDecode(const Attention& attention, Isa isa, size_t most_keys, uint32_t threads)
      : problem_(attention),
        steps_(steps_for(isa, attention.dtype)),
        head_bytes_(attention.head_dim * dtype_bytes(attention.dtype)),
        key_bytes_(attention.kv_heads * head_bytes_),
        block_(round_up(std::min(most_keys, attention.kv_seq), 8)) {
    const size_t group = attention.heads / attention.kv_heads;
    for (size_t head = 0; head < attention.heads; head += tiles_.back().heads) {
      const size_t left = group - head % group;
      DecodeTile& tile = tiles_.emplace_back();
      tile.first_head = head;
      tile.heads = left >= 3 ? std::min<size_t>(left, 4) : 1;
      tile.offset = head / group * attention.head_dim;
      tile.first_row = rows_;
      rows_ += tile.rows();
    }
    const size_t least_bytes = 64 << 10;  // For a thread to be worth starting.
    threads_ = static_cast<uint32_t>(std::clamp<size_t>(
        2 * attention.batch * attention.kv_seq * key_bytes_ / least_bytes, 1, threads));
    state_floats_ = round_up(rows_ * attention.head_dim + tiles_.size() * 2 * widest_vector, 32);
    floats_ = round_up(3 * state_floats_ + rows_ * round_up(block_, widest_vector), 32);
    shared_.resize(2 * size_t{threads_});
  }

  uint32_t threads() const override { return threads_; }
  size_t workspace_bytes() const override { return threads_ * floats_ * sizeof(float); }

  void run(uint32_t thread, std::byte* workspace) const override {
    size_t all_keys = 0;
    for (size_t item = 0; item < problem_.batch; ++item) all_keys += problem_.length_of(item);
    const Range own = share_of(all_keys, 1, threads_, thread);

    // Two states, as its first sequence and its last may be shared; then queries and scores.
    float* room = reinterpret_cast<float*>(workspace) + thread * floats_;
    size_t kept = 0;
    shared_[2 * thread] = shared_[2 * thread + 1] = {};
    for (size_t item = 0, start = 0; start < own.end(); start += problem_.length_of(item++)) {
      const size_t first = std::max(start, own.first);
      const size_t end = std::min(start + problem_.length_of(item), own.end());
      if (first >= end) continue;
      float* state = room + kept * state_floats_;
      attend(item, {first - start, end - first}, state, room + 2 * state_floats_);
      if (end - first == problem_.length_of(item)) {
        steps_.finish(view_of(state), row_of(problem_.o, item));
      } else {
        shared_[2 * thread + kept++] = {item, state};
      }
    }
    if (++finished_ < threads_) return;
    finished_ = 0;
    join_shared();
  }

 private:
  struct SharedSequence {
    size_t item = 0;
    float* state = nullptr;
  };

  std::byte* row_of(std::byte* tensor, size_t item) const {
    return tensor + item * problem_.heads * head_bytes_;
  }

  DecodeState view_of(float* state) const {
    return {tiles_, problem_.head_dim, state, state + rows_ * problem_.head_dim};
  }

  void attend(size_t item, Range keys, float* state, float* queries) const {
    const DecodeState view = view_of(state);
    steps_.start(view, row_of(problem_.q, item), queries);
    for (size_t key = keys.first; key < keys.end();) {
      const size_t count = problem_.neighbours_from(key, keys.piece(key, block_).count);
      const size_t start = problem_.row_of_key(item, key) * key_bytes_;
      key += count;
      const size_t next = key < keys.end() ? problem_.row_of_key(item, key) * key_bytes_ : start;
      steps_.add(view, {.queries = queries,
                        .scores = queries + state_floats_,
                        .keys = problem_.k + start,
                        .values = problem_.v + start,
                        .next_keys = problem_.k + next,
                        .count = count,
                        .stride = problem_.kv_heads * problem_.head_dim});
    }
  }

  void join_shared() const {
    SharedSequence whole;
    for (const SharedSequence& part : shared_) {
      if (part.state == nullptr) continue;
      if (whole.state != nullptr && whole.item == part.item) {
        join(view_of(whole.state), view_of(part.state));
        continue;
      }
      if (whole.state != nullptr)
        steps_.finish(view_of(whole.state), row_of(problem_.o, whole.item));
      whole = part;
    }
    if (whole.state != nullptr) steps_.finish(view_of(whole.state), row_of(problem_.o, whole.item));
  }

  void join(const DecodeState& whole, const DecodeState& part) const {
    for (size_t tile = 0; tile < tiles_.size(); ++tile) {
      for (size_t row = 0; row < tiles_[tile].rows(); ++row) {
        const float shift = std::max(whole.shifts(tile)[row], part.shifts(tile)[row]);
        whole.raise_shift(tile, row, shift);
        part.raise_shift(tile, row, shift);
        for (size_t i = 0; i < problem_.head_dim; ++i)
          whole.sums(tile, row)[i] += part.sums(tile, row)[i];
      }
      for (size_t i = 0; i < widest_vector; ++i) whole.totals(tile)[i] += part.totals(tile)[i];
    }
  }

  Attention problem_;
  DecodeSteps steps_;
  size_t head_bytes_;
  size_t key_bytes_;  ///< In all its heads.
  size_t block_;
  std::vector<DecodeTile> tiles_;
  size_t rows_ = 0;
  uint32_t threads_ = 0;
  size_t state_floats_ = 0;
  size_t floats_ = 0;  ///< Of each thread.
  mutable std::vector<SharedSequence> shared_;
  alignas(128) mutable std::atomic<uint32_t> finished_ = 0;
};

}  // namespace

bool can_decode(const AttentionParams& shape, Isa isa) {
  return shape.seq == 1 && shape.dtype != ASSAY_F64 &&
         shape.head_dim % steps_for(isa, shape.dtype).head_multiple == 0;
}

std::unique_ptr<PlannedKernel> plan_decode(const Attention& attention, Isa isa, size_t most_keys,
                                           uint32_t threads) {
  return std::make_unique<PlannedDecode>(attention, isa, most_keys, threads);
}

}  // namespace assay::cpu
#endif
