#include "attention.hpp"

#include <assay/floating.hpp>
#include <assay/tensor.hpp>

namespace assay {

std::vector<Field> AttentionParams::fields() {
  return {
      size_field("batch", "sequences").fallback("1"),
      size_field("heads", "heads of queries").fallback("8"),
      size_field("kv_heads", "heads of keys and values").fallback("heads"),
      size_field("seq", "queries").fallback("1024"),
      size_field("kv_seq", "keys").fallback("seq"),
      size_field("head_dim", "elements in each query, key and value").fallback("64"),
      bool_field("causal", "the last query sees every key, and each before it one fewer"),
      dtype_field(),
      integer_field("min_kv_seq", "keys of the shortest sequence; the others rise to kv_seq")
          .range(1)
          .fallback("kv_seq"),
      integer_field("page_size", "keys in each page of k and v, which are not paged at 0")
          .range(0)
          .fallback("0"),
  };
}

AttentionParams::AttentionParams(const Value& params)
    : dtype(dtype_named(params["dtype"].text())),
      batch(params["batch"].count()),
      heads(params["heads"].count()),
      kv_heads(params["kv_heads"].count()),
      seq(params["seq"].count()),
      kv_seq(params["kv_seq"].count()),
      head_dim(params["head_dim"].count()),
      min_kv_seq(params["min_kv_seq"].count()),
      page_size(params["page_size"].count()),
      causal(params["causal"].flag()) {
  if (heads % kv_heads != 0) {
    throw Invalid("kv_heads is " + std::to_string(kv_heads) + "; make it divide heads, " +
                  std::to_string(heads));
  }
  if (causal && kv_seq < seq) {
    throw Invalid("kv_seq leaves the first queries no key under a causal mask; make it at least " +
                  std::to_string(seq));
  }
  if (min_kv_seq > kv_seq) {
    throw Invalid("min_kv_seq is " + std::to_string(min_kv_seq) + "; make it at most kv_seq, " +
                  std::to_string(kv_seq));
  }
  if (causal && min_kv_seq < seq) {
    throw Invalid(
        "min_kv_seq leaves the first queries no key under a causal mask; make it at least " +
        std::to_string(seq));
  }
  if (is_uneven() && batch > 1U << 20U) throw Invalid("batch is at most 1Mi with uneven lengths");
  if (is_uneven() && kv_seq > INT32_MAX) {
    throw Invalid("kv_seq must be below 2^31 with uneven lengths, which are i32");
  }
  if (is_paged() && product({batch, pages_per_sequence()}) > INT32_MAX) {
    throw Invalid("page_size makes more pages than an i32 can number; make it larger");
  }
}

uint64_t AttentionParams::length_of_rank(uint64_t rank) const {
  return min_kv_seq + (rank == 0 ? 0 : rank * (kv_seq - min_kv_seq) / (batch - 1));
}

void AttentionParams::require_dense() const {
  if (is_paged()) throw Unsupported("it has no kernel for a paged cache");
  if (is_uneven()) throw Unsupported("it has no kernel for uneven lengths");
}

}  // namespace assay
