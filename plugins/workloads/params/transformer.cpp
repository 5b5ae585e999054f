#include "transformer.hpp"

#include <assay/floating.hpp>

namespace assay {

std::vector<Field> RowParams::fields() {
  return {size_field("rows", "rows, such as tokens").fallback("1024"),
          size_field("columns", "elements in each row").range(1, 0x1p22).fallback("4096"),
          dtype_field()};
}

RowParams::RowParams(const Value& params)
    : dtype(dtype_named(params["dtype"].text())),
      rows(params["rows"].count()),
      columns(params["columns"].count()) {}

std::vector<Field> RmsNormParams::fields() {
  std::vector<Field> all = RowParams::fields();
  all.push_back(real_field("epsilon", "added to the mean square").range(1e-20, 1).fallback("1e-5"));
  return all;
}

RmsNormParams::RmsNormParams(const Value& params)
    : RowParams(params), epsilon(params["epsilon"].real()) {}

std::vector<Field> RopeParams::fields() {
  return {
      size_field("tokens", "tokens, each with a position").fallback("1024"),
      size_field("heads", "heads of each token").fallback("32"),
      size_field("head_dim", "elements in each head").range(2, 4096).fallback("128"),
      choice_field("pairing", "element i turns with i + head_dim / 2, or 2i with 2i + 1",
                   {"half", "adjacent"}),
      integer_field("context", "positions in the tables").range(1, 0x1p30).fallback("8192"),
      real_field("theta", "the base of the wavelengths").range(1, 1e30).fallback("10000"),
      dtype_field(),
  };
}

RopeParams::RopeParams(const Value& params)
    : dtype(dtype_named(params["dtype"].text())),
      tokens(params["tokens"].count()),
      heads(params["heads"].count()),
      head_dim(params["head_dim"].count()),
      context(params["context"].count()),
      pairs_adjacent(params["pairing"] == "adjacent"),
      theta(params["theta"].real()) {
  if (head_dim % 2 != 0) {
    throw Invalid("head_dim is " + std::to_string(head_dim) +
                  "; make it even, as its elements turn in pairs");
  }
}

}  // namespace assay
