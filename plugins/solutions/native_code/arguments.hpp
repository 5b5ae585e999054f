// The items of a suite's `args`, and the expressions in them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <assay/tensor.h>

#include "common/definer.hpp"

namespace assay::native {

/// "a", "bias?" or "i32:n".
struct Arg {
  /// read_arg gives the first two. The others are names that have a meaning in a solution.
  enum class Kind { tensor, scalar, stream, workspace, state, local_memory };

  Kind kind = Kind::tensor;
  std::string written{};
  std::string text{};        ///< A name, or an expression.
  assay_dtype dtype = 0;     ///< A scalar's.
  bool is_optional = false;  ///< A tensor that may be absent.

  bool is_scalar() const { return kind == Kind::scalar; }
};

/// A function in a user's code, and what it is given.
struct Call {
  enum class Result { ignored, pointer, integer };

  std::string entry;
  std::vector<Arg> args{};
  Result result = Result::ignored;
};

/// Checks an expression while the names in it have no values. `scope` is as in definer.h; where it
/// lacks a list, any name of that kind passes. Returns null unless the value is a constant. Throws
/// Invalid.
Value check_expression(const std::string& expression, const Value& scope);

/// Nothing unless the text is a number by itself, such as "1e-5", "4Ki" or "1%".
std::optional<double> plain_number(const std::string& text);

bool is_floating(assay_dtype dtype);
Words type_names();

/// Each fault goes to its node. The caller checks that a tensor of that name exists.
Arg read_arg(const Definition& item, const Value& scope);

/// A scalar's bytes, from the lowest up. Throws Invalid if its value does not fit its type.
uint64_t scalar_bits(const Arg& scalar, const Value& names);

}  // namespace assay::native
