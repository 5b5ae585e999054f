#include "host/suite/expression.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <optional>

#include <assay/error.hpp>

#include "common/words.hpp"
#include "host/suite/quantity.hpp"
#include "host/suite/yaml_lint.hpp"

namespace assay::host {
namespace {

constexpr int deepest_expression = 64;

struct Operator {
  std::string_view symbol;
  int precedence;
};
// Longer symbols come before those that they start with.
constexpr std::array binary_operators{
    Operator{"||", 1}, Operator{"&&", 2}, Operator{"==", 3}, Operator{"!=", 3}, Operator{"<=", 4},
    Operator{">=", 4}, Operator{"<", 4},  Operator{">", 4},  Operator{"+", 5},  Operator{"-", 5},
    Operator{"*", 6},  Operator{"/", 6},  Operator{"%", 6}};

/// A name, or a number with its unit. The sign of an exponent, as in 1e+3, is part of it.
std::string_view first_word(std::string_view text) {
  constexpr std::string_view letters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";
  const size_t digits = text.find_first_not_of("0123456789_.");
  const bool is_number = digits > 0 && digits < text.size() && text[0] != '_';
  const std::string after = is_number ? lower(text.substr(digits, 2)) : "";
  return text.substr(
      0, text.find_first_not_of(letters, after == "e+" || after == "e-" ? digits + 2 : 0));
}

int64_t number(const Value& value) {
  if (value.type() == ASSAY_VALUE_SIGNED) return value.integer();
  throw Invalid(in_quotes(spell(value)) + " is not a whole number");
}

int64_t divide(std::string_view operation, int64_t left, int64_t right) {
  if (right == 0) throw Invalid("it divides by zero");
  if (left == INT64_MIN && right == -1) throw Invalid("it overflows 64 bits");
  if (operation == "%") return left % right;
  const bool rounds_up = operation != "/" && left % right != 0 && (left < 0) == (right < 0);
  return left / right + (rounds_up ? 1 : 0);
}

int64_t arithmetic(std::string_view operation, int64_t left, int64_t right) {
  if (operation == "^") return integer_power(left, right);
  if (operation == "min") return std::min(left, right);
  if (operation == "max") return std::max(left, right);
  if (operation == "round_up") return arithmetic("*", divide("ceil_div", left, right), right);
  if (operation != "+" && operation != "-" && operation != "*") {
    return divide(operation, left, right);
  }
  int64_t result = 0;
  const bool overflows = operation == "+"   ? __builtin_add_overflow(left, right, &result)
                         : operation == "-" ? __builtin_sub_overflow(left, right, &result)
                                            : __builtin_mul_overflow(left, right, &result);
  if (overflows) throw Invalid("it overflows 64 bits");
  return result;
}

std::optional<int> as_truth(std::string_view word) {
  if (word != "true" && word != "false") return std::nullopt;
  return word == "true" ? 1 : 0;
}

/// What a knob's text is to a compiler, if that is a number: 0x10, 1.5f or true.
std::optional<double> as_c_number(const std::string& text) {
  const std::string word = lower(text);
  if (const auto truth = as_truth(word)) return *truth;
  const bool is_hex = word.starts_with("0x");
  const char* end = word.data() + word.size();
  double found = 0;
  const auto [rest, fault] =
      std::from_chars(word.data() + (is_hex ? 2 : 0), end, found,
                      is_hex ? std::chars_format::hex : std::chars_format::general);
  const bool is_whole = std::string_view(rest, end).find_first_not_of("ful") == std::string::npos;
  return fault == std::errc() && is_whole ? std::optional(found) : std::nullopt;
}

/// A number equals itself in any type and spelling.
bool are_equal(const Value& left, const Value& right) {
  if (left.type() == right.type()) return left == right;
  const auto as_real = [](const Value& value) -> std::optional<double> {
    if (value.is_text()) return as_c_number(value.text());
    return value.is_number() ? std::optional(value.real()) : std::nullopt;
  };
  const auto real = as_real(left);
  return real && real == as_real(right);
}

Value combine(std::string_view operation, const Value& left, const Value& right) {
  if (operation == "first_known") return left.otherwise(right);
  if (left.is_null() || right.is_null()) return {};
  const auto truth = [](bool holds) { return Value(holds ? 1 : 0); };
  if (operation == "==") return truth(are_equal(left, right));
  if (operation == "!=") return truth(!are_equal(left, right));
  const int64_t a = number(left);
  const int64_t b = number(right);
  if (operation == "||") return truth(a != 0 || b != 0);
  if (operation == "&&") return truth(a != 0 && b != 0);
  if (operation == "<") return truth(a < b);
  if (operation == "<=") return truth(a <= b);
  if (operation == ">") return truth(a > b);
  if (operation == ">=") return truth(a >= b);
  return arithmetic(operation, a, b);
}

Value logarithm(const Value& value) {
  if (value.is_null()) return {};
  if (number(value) < 1) throw Invalid("log2 needs 1 or more, not " + spell(value));
  return static_cast<int64_t>(std::bit_width(value.count())) - 1;
}

Value negation(const Value& value) {
  return value.is_null() ? Value() : Value(number(value) == 0 ? 1 : 0);
}

/// Evaluates as it parses. On a path that is not taken, `live` is false and every value is null, so
/// its names are checked and it cannot divide by zero.
class Parser {
 public:
  Parser(std::string_view text, const Names& names, Counting counting)
      : rest_(text), names_(names), counting_(counting) {}

  Value whole() {
    Value value = conditional(true);
    if (!trim(rest_).empty()) unexpected("an operator");
    return value;
  }

 private:
  Value conditional(bool live) {
    Value condition = binary(1, live);
    if (!take("?")) return condition;
    const bool known = !condition.is_null();
    const bool holds = known && number(condition) != 0;
    Value yes = nested(&Parser::conditional, holds);
    expect(":");
    Value no = nested(&Parser::conditional, known && !holds);
    return holds ? yes : no;
  }

  Value binary(int least_precedence, bool live) {
    Value left = unary(live);
    while (const Operator* operation = take_operator(least_precedence)) {
      const bool logical = operation->precedence <= 2;
      const bool decided =
          logical && !left.is_null() && (number(left) != 0) == (operation->symbol == "||");
      const bool may_skip_right = decided || (logical && left.is_null());
      const Value right = binary(operation->precedence + 1, live && !may_skip_right);
      left = combine(operation->symbol, left, decided ? left : right);
    }
    return left;
  }

  Value unary(bool live) {
    const auto operand = [&] { return nested(&Parser::unary, live); };
    if (take("-")) return combine("-", 0, operand());
    if (take("+")) return operand();
    if (take("!")) return negation(operand());
    const Value base = primary(live);
    return take("^") ? combine("^", base, operand()) : base;
  }

  Value primary(bool live) {
    if (take("(")) {
      Value inner = nested(&Parser::conditional, live);
      expect(")");
      return inner;
    }
    if (take("'")) {
      const std::string_view text = rest_.substr(0, rest_.find('\''));
      rest_.remove_prefix(text.size());
      expect("'");
      return live ? Value(text) : Value();
    }
    const std::string_view word = take_word();
    if (take("(")) return function(word, live);
    const Value value = word_value(word);
    return live ? value : Value();
  }

  Value word_value(std::string_view word) const {
    if (is_digit(word[0])) return parse_integer(word, counting_);
    if (const auto truth = as_truth(word)) return *truth;
    const Value value = names_(word);
    if (const auto truth = as_truth(value.is_text() ? lower(value.text()) : "")) return *truth;
    return value.type() == ASSAY_VALUE_BOOL ? Value(value.flag() ? 1 : 0) : value;
  }

  Value function(std::string_view name, bool live) {
    const Words known{"min", "max", "ceil_div", "round_up", "log2", "first_known"};
    if (!contains(known, name)) throw Invalid(unknown_name("function", name, known));
    const auto argument = [&] { return nested(&Parser::conditional, live); };
    const Value first = argument();
    if (name == "log2") {
      expect(")");
      return logarithm(first);
    }
    expect(",");
    const Value second = argument();
    expect(")");
    return combine(name, first, second);
  }

  /// One level further in.
  Value nested(Value (Parser::*parse)(bool), bool live) {
    if (++depth_ > deepest_expression) throw Invalid("it nests more than 64 levels deep");
    Value value = (this->*parse)(live);
    --depth_;
    return value;
  }

  bool take(std::string_view symbol) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(symbol.size());
    return true;
  }

  const Operator* take_operator(int least_precedence) {
    for (const Operator& candidate : binary_operators) {
      if (candidate.precedence >= least_precedence && take(candidate.symbol)) return &candidate;
    }
    return nullptr;
  }

  std::string_view take_word() {
    const std::string_view word = first_word(rest_);
    if (word.empty()) unexpected("a number or a name");
    rest_.remove_prefix(word.size());
    return word;
  }

  void expect(std::string_view symbol) {
    if (!take(symbol)) unexpected(in_quotes(symbol));
  }

  [[noreturn]] void unexpected(const std::string& wanted) const {
    const std::string_view rest = trim(rest_);
    throw Invalid("expected " + wanted + (rest.empty() ? " at the end" : " at " + in_quotes(rest)) +
                  note_on_invisible_space(rest));
  }

  std::string_view rest_;
  const Names& names_;
  Counting counting_;
  int depth_ = 0;
};

}  // namespace

Value evaluate(std::string_view text, const Names& names, Counting counting) {
  return Parser(text, names, counting).whole();
}

bool is_expression(std::string_view text) {
  text = trim(text);
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (lower(text) == "nan" || lower(text) == "inf") return false;
  if (text.empty() || (!is_digit(text[0]) && text[0] != '.')) return true;
  return text.find_first_of("+-*/%^()?<>=&|", first_word(text).size()) != std::string_view::npos;
}

std::vector<std::string_view> conjuncts_of(std::string_view text) {
  text = trim(text);
  std::vector<std::string_view> parts;
  size_t start = 0;
  size_t first_close = 0;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\'') at = std::min(text.find('\'', at + 1), text.size() - 1);
    if (text[at] == '(') ++depth;
    if (text[at] == ')' && --depth == 0 && first_close == 0) first_close = at;
    if (depth > 0) continue;
    if (text[at] == '|' || text[at] == '?') return {text};  // These bind less tightly.
    if (text.substr(at, 2) != "&&") continue;
    std::ranges::copy(conjuncts_of(text.substr(start, at - start)), std::back_inserter(parts));
    start = ++at + 1;
  }
  if (parts.empty() && !(text.starts_with('(') && first_close + 1 == text.size())) return {text};
  const std::string_view last =
      parts.empty() ? text.substr(1, text.size() - 2) : text.substr(start);
  std::ranges::copy(conjuncts_of(last), std::back_inserter(parts));
  return parts;
}

Names names_in(const Value& map) {
  return [&map](std::string_view name) {
    const Value* found = &map;
    for (const std::string& part : split(name, '.')) {
      if (found->type() != ASSAY_VALUE_MAP) throw Invalid(unknown_name("name", name, {}));
      const Words known = keys_of(*found);
      if (!contains(known, part)) throw Invalid(unknown_name("name", part, known));
      found = &(*found)[part];
    }
    return *found;
  };
}

}  // namespace assay::host
