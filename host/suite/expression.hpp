// Small expressions over 64-bit integers, with C's operators and their precedence:
//
//   ?:   ||   &&   == !=   < <= > >=   + -   * / %   unary - !   ^ (a power)
//   min(a, b)   max(a, b)   ceil_div(a, b)   round_up(a, b)   log2(a), rounded down
//   4Ki   true   'text'   device.threads
//   first_known(a, b), which is b where a is not known
#pragma once

#include <functional>
#include <string_view>

#include <assay/value.hpp>

#include "host/suite/quantity.hpp"

namespace assay::host {

/// Looks a name up, or throws Invalid. Null stands for a value that is not known yet, such as a
/// device's fact without the device; what depends on it is null too.
using Names = std::function<Value(std::string_view name)>;

/// An integer, text or null. Truths are 1 and 0. Throws Invalid, also for an overflow.
Value evaluate(std::string_view text, const Names& names, Counting counting = Counting::things);

/// Whether text that is to be an integer is more than one number. A misspelt number does not
/// count as an expression, so that it gets the error messages for numbers.
bool is_expression(std::string_view text);

/// The operands of its outermost &&, each split in the same way; or else the whole of it.
std::vector<std::string_view> conjuncts_of(std::string_view text);

/// The names in a map, with dots reaching into the maps within it. The map must outlive them.
Names names_in(const Value& map);

}  // namespace assay::host
