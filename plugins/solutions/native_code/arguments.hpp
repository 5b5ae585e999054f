// The items of a suite's `args`, and the expressions in them.
#pragma once

#include <string>
#include <vector>

#include <assay/tensor.h>

#include "common/definer.hpp"

namespace assay::native {

/// "a", "bias?" or "i32:n".
struct Arg {
  std::string written;
  std::string text;          ///< A name, or a scalar's expression.
  assay_dtype dtype = 0;     ///< A scalar's; 0 for an address.
  bool is_optional = false;  ///< A null address will do.

  bool is_scalar() const { return dtype != 0; }
};

/// The names that a definition's expressions may use, with no values yet.
class Vocabulary {
 public:
  /// `scope` is as in definer.h. Where it lacks a list, any name of that kind passes.
  explicit Vocabulary(const Value& scope);

  /// The value, if it rests on no name. Throws Invalid for a bad expression or an unknown name.
  Value check(const std::string& expression) const;

 private:
  Value names_ = Value::Map{};
  bool knows_names_;
  bool knows_facts_;
};

/// Each fault goes to its node. Whether a name stands for anything is for the caller to say.
Arg read_arg(const Definition& item, const Vocabulary& vocabulary);

/// A scalar's bytes, from the lowest up. Throws Invalid if its value does not fit its type.
uint64_t scalar_bits(const Arg& scalar, const Value& names);

}  // namespace assay::native
