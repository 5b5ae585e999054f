#include "attention.hpp"

#include <assay/floating.hpp>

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
      causal(params["causal"].flag()) {
  if (heads % kv_heads != 0) {
    throw Invalid("kv_heads is " + std::to_string(kv_heads) + "; make it divide heads, " +
                  std::to_string(heads));
  }
  if (causal && kv_seq < seq) {
    throw Invalid("kv_seq leaves the first queries no key under a causal mask; make it at least " +
                  std::to_string(seq));
  }
}

}  // namespace assay
