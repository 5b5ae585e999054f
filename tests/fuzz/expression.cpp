// An expression or a quantity is refused as Invalid, or has a value that reads back as itself.
#include "host/suite/expression.hpp"

#include <cmath>
#include <optional>

#include <assay/error.hpp>

#include "tests/fuzz/targets.hpp"

namespace assay::fuzz {
namespace {

using namespace host;

template <class Read>
auto unless_invalid(const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const Invalid&) {
    return std::nullopt;
  }
}

void check_quantities(std::string_view text) {
  if (const auto time = unless_invalid([&] { return parse_time(text); }))
    require(time->count() >= 0 && parse_time(exact_time_text(*time)) == time, "a time changes");
  const auto real = unless_invalid([&] { return parse_real(text, Counting::bytes); });
  require(!real || std::isfinite(*real), "a number is not finite");
  if (const auto whole = unless_invalid([&] { return parse_integer(text, Counting::bytes); })) {
    require(parse_integer(spell(*whole)) == whole, "an integer changes");
    require(real && std::abs(*real - static_cast<double>(*whole)) <= 1e-15 * std::abs(*real),
            "it is one number as an integer, and another as a real");
  }
}

bool check_expression(std::string_view text) {
  check_quantities(text);
  const Value names = Value::Map{{"n", 10},
                                 {"t", true},
                                 {"r", 0.5},
                                 {"type", "f64"},
                                 {"least", INT64_MIN},
                                 {"huge", UINT64_MAX},
                                 {"device", Value::Map{{"units", 4}, {"unknown", {}}}}};
  const auto value = unless_invalid([&] { return evaluate(text, names_in(names)); });
  if (!value) return false;
  require(evaluate(" " + std::string(text) + " ", names_in(names)) == value, "spaces change it");
  // `validate` knows no device, and must not refuse what a run takes, but for a bad fallback.
  if (text.find("first_known") != std::string_view::npos) return true;
  const Names nothing = [](std::string_view /*name*/) { return Value(); };
  require(unless_invalid([&] { return evaluate(text, nothing); }).has_value(),
          "it is refused while its names are not known");
  return true;
}

Words expression_seeds() {
  return split(
      "1.5Ki;256MiB;2^20;1e6;1_000;250us;2min;5%;ceil_div(n, 4) + round_up(n, 8) % 3;"
      "type == 'f64' ? min(n, 1Ki) : -least / -1;!t || n >= 3 && r != huge;"
      "first_known(device.unknown * 2, max(device.units, 2^3))",
      ';');
}

}  // namespace

const Target expression{check_expression, expression_seeds};

}  // namespace assay::fuzz
