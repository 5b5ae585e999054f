#include "python_expression.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <vector>

#include <assay/error.hpp>

#include "common/words.hpp"

namespace assay::t1 {
namespace {

constexpr size_t most_tokens = 100'000;
constexpr int deepest = 200;
constexpr size_t most_values = 100'000;

/// `kind` is an operator, or one of: literal, name, list, call, index, for, if, negate.
struct Node {
  std::string kind;
  std::vector<Node> parts{};
  Value value{};  ///< A literal; or the name of a variable or a function.
};

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<uint8_t>(letter)) != 0 || letter == '_' || letter == '.';
}

size_t token_length(std::string_view text) {
  if (text[0] == '"' || text[0] == '\'') {
    const size_t end = text.find(text[0], 1);
    if (end == std::string::npos || text.find('\\') < end)
      throw Unsupported("its quotes are unclear");
    return end + 1;
  }
  if (!is_word_letter(text[0]))
    return contains({"**", "//", "==", "!=", "<=", ">="}, text.substr(0, 2)) ? 2 : 1;
  const bool is_number = std::isdigit(static_cast<uint8_t>(text[0])) != 0;
  size_t length = 1;
  while (length < text.size() && (is_word_letter(text[length]) ||
                                  (is_number && text[length] == '-' && text[length - 1] == 'e')))
    ++length;
  return length;
}

template <class Number>
bool read_whole(const std::string& token, Number& number) {
  const auto [stop, fault] = std::from_chars(token.data(), token.data() + token.size(), number);
  return fault == std::errc() && stop == token.data() + token.size();
}

Node leaf_of(const std::string& token) {
  if (token[0] == '"' || token[0] == '\'')
    return {"literal", {}, token.substr(1, token.size() - 2)};
  if (token == "True" || token == "False") return {"literal", {}, token == "True"};
  if (std::isalpha(static_cast<uint8_t>(token[0])) != 0 || token[0] == '_')
    return {"name", {}, token};
  if (int64_t integer = 0; read_whole(token, integer)) return {"literal", {}, integer};
  if (double real = 0; read_whole(token, real)) return {"literal", {}, real};
  throw Unsupported("it has " + in_quotes(token));
}

class Parser {
 public:
  static Node parse(std::string_view text) {
    Parser parser;
    for (text = trim(text); !text.empty(); text = trim(text.substr(parser.tokens_.back().size())))
      parser.tokens_.emplace_back(text.substr(0, token_length(text)));
    if (parser.tokens_.size() > most_tokens) throw Unsupported("it is too long");
    parser.tokens_.emplace_back();
    Node whole = parser.conditional();
    parser.expect("");
    return whole;
  }

 private:
  enum Level : size_t { either, both, negation, comparison, sum, product, sign };

  const std::string& peek() const { return tokens_[std::min(next_, tokens_.size() - 1)]; }
  bool accept(std::string_view token) {
    if (peek() != token) return false;
    ++next_;
    return true;
  }
  void expect(std::string_view token) {
    if (!accept(token))
      throw Unsupported(peek().empty() ? "it ends early" : "it has " + in_quotes(peek()));
  }
  /// Every operator counts, as the tree is walked by recursion.
  void deepen() {
    if (++depth_ > deepest) throw Unsupported("it nests too deeply");
  }

  Node conditional() {
    const int depth = depth_;
    deepen();
    Node node = binary(either);
    if (accept("if")) {
      Node condition = binary(either);
      expect("else");
      node = {"if", {std::move(condition), std::move(node), conditional()}};
    }
    depth_ = depth;
    return node;
  }

  Node binary(size_t level) {
    static const std::array<Words, sign> operators{
        {{"or"}, {"and"}, {}, {}, {"+", "-"}, {"*", "/", "//", "%"}}};
    if (level == sign) return signed_power();
    if (level == comparison) return comparisons();
    if (level == negation && accept("not")) {
      deepen();
      return {"not", {binary(negation)}};
    }
    Node left = binary(level + 1);
    while (contains(operators.at(level), peek())) {
      deepen();
      const std::string& kind = tokens_[next_++];
      left = {kind, {std::move(left), binary(level + 1)}};
    }
    return left;
  }

  /// a < b < c is a < b and b < c.
  Node comparisons() {
    Node left = binary(sum);
    Node all = left;
    for (bool is_first = true; contains({"==", "!=", "<", "<=", ">", ">=", "in", "not"}, peek());
         is_first = false) {
      deepen();
      const bool is_negated = accept("not");
      const std::string kind = is_negated ? "in" : peek();
      expect(kind);
      Node right = binary(sum);
      Node link{kind, {std::move(left), right}};
      if (is_negated) link = {"not", {std::move(link)}};
      all = is_first ? std::move(link) : Node{"and", {std::move(all), std::move(link)}};
      left = std::move(right);
    }
    return all;
  }

  Node signed_power() {
    if (accept("-")) {
      deepen();
      return {"negate", {signed_power()}};
    }
    Node base = atom();
    if (accept("[")) {
      base = {"index", {std::move(base), conditional()}};
      expect("]");
    }
    if (!accept("**")) return base;
    deepen();
    return {"**", {std::move(base), signed_power()}};
  }

  Node atom() {
    if (accept("[")) return items("]");
    if (accept("(")) {
      Node inner = items(")");
      const bool is_tuple =
          inner.kind != "list" || inner.parts.size() != 1 || tokens_[next_ - 2] == ",";
      return is_tuple ? std::move(inner) : std::move(inner.parts[0]);
    }
    if (peek().empty()) throw Unsupported("it ends early");
    Node leaf = leaf_of(tokens_[next_++]);
    if (leaf.kind != "name" || !accept("(")) return leaf;
    Node arguments = items(")");
    if (arguments.kind == "for") arguments = {"list", {std::move(arguments)}};
    return {"call", std::move(arguments.parts), leaf.value};
  }

  /// A comprehension's parts are its element, its source and perhaps its condition.
  Node items(std::string_view end) {
    Node list{"list"};
    while (peek() != end) {
      list.parts.push_back(conditional());
      if (!accept(",")) break;
    }
    if (list.parts.size() == 1 && accept("for")) {
      list.kind = "for";
      list.value = peek();
      ++next_;
      expect("in");
      list.parts.push_back(binary(either));
      if (accept("if")) list.parts.push_back(binary(either));
    }
    expect(end);
    return list;
  }

  Words tokens_;
  size_t next_ = 0;
  int depth_ = 0;
};

int64_t integer_of(const Value& value) {
  if (value.type() == ASSAY_VALUE_BOOL) return value.flag() ? 1 : 0;
  if (value.type() != ASSAY_VALUE_SIGNED) throw Unsupported("it computes with more than integers");
  return value.integer();
}

const Value::List& list_in(const Value& value) {
  if (value.type() != ASSAY_VALUE_LIST) throw Unsupported("it needs a list where it has none");
  if (value.list().size() > most_values) throw Unsupported("it has over 100,000 values");
  return value.list();
}

/// Doubles are exact up to 2^53, and show an overflow.
Value arithmetic(const std::string& kind, const Value& left, const Value& right) {
  const auto a = static_cast<double>(integer_of(left));
  const auto b = static_cast<double>(integer_of(right));
  const std::array<std::pair<std::string_view, double>, 14> results{
      {{"+", a + b},
       {"-", a - b},
       {"*", a * b},
       {"//", std::floor(a / b)},
       {"%", a - b * std::floor(a / b)},
       {"**", std::pow(a, b)},
       {"==", a == b},
       {"!=", a != b},
       {"<", a < b},
       {"<=", a <= b},
       {">", a > b},
       {">=", a >= b},
       {"and", a != 0 ? b : a},
       {"or", a != 0 ? a : b}}};
  for (const auto& [name, result] : results) {
    if (name == kind && std::abs(result) < 0x1p53 && result == std::floor(result))
      return static_cast<int64_t>(result);
  }
  throw Unsupported("its " + in_quotes(kind) + " gives no integer");
}

Value call_function(const std::string& name, const Value::List& arguments) {
  const size_t count = arguments.size();
  if (name == "list" && count == 1) return list_in(arguments[0]);
  if ((name == "min" || name == "max") && count > 0) {
    const Value::List& all = count == 1 ? list_in(arguments[0]) : arguments;
    if (all.empty()) throw Unsupported("it takes the " + name + " of nothing");
    return name == "min" ? std::ranges::min(all, {}, integer_of)
                         : std::ranges::max(all, {}, integer_of);
  }
  if (name != "range" || count < 1 || count > 3) throw Unsupported("it calls " + in_quotes(name));
  const int64_t end = integer_of(arguments[count == 1 ? 0 : 1]);
  const Value step = count == 3 ? arguments[2] : 1;
  Value::List range;
  for (Value at = count == 1 ? 0 : arguments[0];
       (integer_of(step) < 0 ? integer_of(at) > end : integer_of(at) < end) &&
       range.size() <= most_values;
       at = arithmetic("+", at, step))
    range.push_back(at);
  return list_in(range);
}

Value value_of(const Node& node, const Value& names);

Value comprehension(const Node& node, Value names) {
  const Value source = value_of(node.parts[1], names);
  Value::List list;
  for (const Value& each : list_in(source)) {
    names.set(node.value.text(), each);
    if (node.parts.size() == 2 || integer_of(value_of(node.parts[2], names)) != 0)
      list.push_back(value_of(node.parts[0], names));
    if (!list.empty() && list.back().type() == ASSAY_VALUE_LIST)
      throw Unsupported("it nests lists");
  }
  return list;
}

Value value_of(const Node& node, const Value& names) {
  const std::string& kind = node.kind;
  if (kind == "literal") return node.value;
  if (kind == "name" && names.has(node.value.text())) return names[node.value.text()];
  if (kind == "name") throw Unsupported("it uses the name " + in_quotes(node.value.text()));
  if (kind == "for") return comprehension(node, names);
  Value::List parts;
  for (const Node& part : node.parts) parts.push_back(value_of(part, names));
  if (kind == "list") return parts;
  if (kind == "call") return call_function(node.value.text(), parts);
  if (kind == "if") return parts[integer_of(parts[0]) != 0 ? 1 : 2];
  if (kind == "not") return integer_of(parts[0]) == 0;
  if (kind == "negate")
    return parts[0].type() == ASSAY_VALUE_REAL ? -parts[0].real() : arithmetic("-", 0, parts[0]);
  if (kind == "index") {
    const auto index = static_cast<size_t>(integer_of(parts[1]));
    if (index >= list_in(parts[0]).size()) throw Unsupported("an index is beyond its list");
    return parts[0].list()[index];
  }
  if (kind != "+" || parts[0].type() != ASSAY_VALUE_LIST)
    return arithmetic(kind, parts[0], parts[1]);
  Value::List joined = parts[0].list();
  for (const Value& each : list_in(parts[1])) joined.push_back(each);
  return list_in(joined);
}

std::string constant_text(const Value& value) {
  if (value.is_text() && value.text().find('\'') == std::string::npos)
    return "'" + value.text() + "'";
  const int64_t integer = integer_of(value);
  return integer < 0 ? "(" + std::to_string(integer) + ")" : std::to_string(integer);
}

std::string text_of(const Node& node, const Value& lists);

/// The two languages rank their operators differently, so every compound operand is in brackets.
std::string operand_text(const Node& node, const Value& lists) {
  const bool is_single = contains({"literal", "name", "index", "call"}, node.kind);
  return is_single ? text_of(node, lists) : "(" + text_of(node, lists) + ")";
}

std::string membership_text(const Node& node, const Value& lists) {
  const Value choices = value_of(node.parts[1], {});
  Words tests;
  for (const Value& each : list_in(choices))
    tests.push_back(operand_text(node.parts[0], lists) + " == " + constant_text(each));
  return tests.empty() ? "0" : join(tests, " || ");
}

std::string call_text(const Node& node, const Value& lists) {
  const std::string& name = node.value.text();
  if (node.parts.size() < 2 || (name != "min" && name != "max"))
    return constant_text(value_of(node, lists));
  std::string text = text_of(node.parts[0], lists);
  for (size_t index = 1; index < node.parts.size(); ++index)
    text = join({name, "(", text, ", ", text_of(node.parts[index], lists), ")"}, "");
  return text;
}

std::string text_of(const Node& node, const Value& lists) {
  const std::string& kind = node.kind;
  const auto operand = [&](size_t index) { return operand_text(node.parts[index], lists); };
  if (kind == "name" && lists.has(node.value.text()) && node.value != "ProblemSize")
    return node.value.text();
  if (kind == "call") return call_text(node, lists);
  if (contains({"literal", "name", "index", "list", "for"}, kind))
    return constant_text(value_of(node, lists));
  if (kind == "in") return membership_text(node, lists);
  if (kind == "if") return operand(0) + " ? " + operand(1) + " : " + operand(2);
  if (kind == "not") return "!" + operand(0);
  if (kind == "negate") return "-" + operand(0);
  if (kind == "/")
    throw Unsupported("its / is not a division of integers; write // if that will do");
  const Value renamed = Value::Map{{"and", "&&"}, {"or", "||"}, {"//", "/"}, {"**", "^"}};
  return operand(0) + " " + renamed[kind].otherwise(kind).text() + " " + operand(1);
}

}  // namespace

Value evaluate_python(const std::string& text, const Value& lists) {
  return value_of(Parser::parse(text), lists);
}

std::string translate_python(const std::string& text, const Value& lists) {
  return text_of(Parser::parse(text), lists);
}

}  // namespace assay::t1
