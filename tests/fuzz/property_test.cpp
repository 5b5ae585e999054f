// The fuzzers' checks on seeded changes of sound inputs, and expressions against a model.
#include <random>

#include <gmock/gmock.h>

#include <assay/error.hpp>
#include <assay/text.hpp>

#include "host/suite/expression.hpp"
#include "tests/fuzz/targets.hpp"

namespace assay::fuzz {
namespace {

class Dice {
 public:
  size_t below(size_t limit) { return engine_() % limit; }
  template <class Choices>
  auto one_of(const Choices& choices) {
    return choices[below(choices.size())];
  }

 private:
  std::mt19937_64 engine_{1};  // NOLINT(cert-msc32-c, cert-msc51-cpp): every run is the same.
};

std::string changed(std::string text, const Words& seeds, Dice& dice) {
  static const Words awkward = split(
      "0|-1|1e308|1e-320|18446744073709551615|.nan|null|true|[]|{}|\"|'|\n|\t|: |, |&a |*a|\xff",
      '|');
  const size_t at = dice.below(text.size() + 1);
  const std::string other = dice.one_of(seeds);
  switch (dice.below(5)) {
    case 0: return text.erase(at, dice.below(12));
    case 1: return text.replace(at, 1, 1, static_cast<char>(dice.below(256)));
    case 2: return text.insert(at, other.substr(dice.below(other.size()), dice.below(40)));
    case 3: return text.insert(at, dice.one_of(awkward));
    default:
      const size_t digit = std::min(text.find_first_of("0123456789", at), text.size());
      return text.replace(digit, text.find_first_not_of("0123456789.", digit) - digit,
                          dice.one_of(awkward));
  }
}

void try_changes(const Target& target, int count) {
  const Words seeds = target.seeds();
  Dice dice;
  int taken = 0;
  for (int trial = 0; trial < count; ++trial) {
    std::string text = dice.one_of(seeds);
    for (size_t changes = 1 + dice.below(2); changes > 0; --changes)
      text = changed(text, seeds, dice);
    try {
      taken += target.check(text) ? 1 : 0;
    } catch (const Violation& violation) {
      FAIL() << violation.what << "\nfor " << printable(text);
    } catch (const std::exception& fault) {
      FAIL() << "it threw: " << fault.what() << "\nfor " << printable(text);
    }
  }
  // Or the changes would try only one side of the reader.
  EXPECT_GT(taken, count / 20);
  EXPECT_LT(taken, count - count / 20);
}

TEST(AnyBytes, AreASuiteThatSpellsItselfOrAreRefusedWithAPosition) { try_changes(suite, 3000); }
TEST(AnyBytes, AreAnExpressionOrAreInvalid) { try_changes(expression, 10'000); }
TEST(AnyBytes, AreASavedRunWithNoFalseTimeOrAreRefused) { try_changes(journal, 5000); }
TEST(AnyBytes, AreTheSameMessagesHoweverTheyArrive) { try_changes(protocol, 10'000); }

__extension__ using Wide = __int128;

/// With no more brackets than C needs, and its value; none if it overflows or divides by zero.
struct Term {
  std::string text;
  int precedence;
  std::optional<Wide> value;
};

std::optional<Wide> model(char operation, Wide left, Wide right) {
  if (right == 0 && (operation == '/' || operation == '%')) return std::nullopt;
  switch (operation) {
    case '+': return left + right;
    case '-': return left - right;
    case '*': return left * right;
    case '/': return left / right;
    case '%': return left % right;
    default: return left < right ? 1 : 0;
  }
}

Term random_term(Dice& dice, int depth) {
  if (depth == 0 || dice.below(4) == 0) {
    const int64_t number =
        dice.one_of(std::vector<int64_t>{0, 1, -1, 2, -7, 1000, 1LL << 31, INT64_MAX});
    return {std::to_string(number), 4, number};
  }
  const char operation = dice.one_of(std::string("+-*/%<"));
  const int precedence = operation == '<' ? 1 : 2 + (operation == '+' || operation == '-' ? 0 : 1);
  const Term left = random_term(dice, depth - 1);
  const Term right = random_term(dice, depth - 1);
  const auto within = [](const Term& term, int least) {
    return term.precedence < least ? "(" + term.text + ")" : term.text;
  };
  auto value =
      left.value && right.value ? model(operation, *left.value, *right.value) : std::nullopt;
  if (value && (*value > INT64_MAX || *value < INT64_MIN)) value.reset();
  return {within(left, precedence) + " " + operation + " " + within(right, precedence + 1),
          precedence, value};
}

TEST(AnyExpression, HasTheValueThatWiderArithmeticGivesOrIsRefused) {
  Dice dice;
  const Value none = Value::Map{};
  for (int trial = 0; trial < 5000; ++trial) {
    const Term term = random_term(dice, 4);
    if (term.value) {
      EXPECT_EQ(host::evaluate(term.text, host::names_in(none)).integer(),
                static_cast<int64_t>(*term.value))
          << term.text;
    } else {
      EXPECT_THROW(host::evaluate(term.text, host::names_in(none)), Invalid) << term.text;
    }
  }
}

}  // namespace
}  // namespace assay::fuzz
