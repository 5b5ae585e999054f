#include "host/plan/knobs.hpp"

#include <algorithm>
#include <set>

#include "host/plan/grid.hpp"
#include "host/suite/expression.hpp"

namespace assay::host {
namespace {

constexpr std::string_view fact_prefix = "device.";

/// Only the worker knows the type of a plugin's knob, so what looks like an integer is read as one.
Value read_value(std::string_view text, bool keeps_case) {
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  const bool is_integer = !digits.empty() && digits[0] <= '9' &&
                          digits.find_first_not_of("0123456789_^eKMGi") == std::string::npos;
  if (is_integer) return parse_integer(text);
  return keeps_case ? std::string(text) : lower(text);
}

/// Refuses what would compile, and mean something else than it seems to.
void check_macro(const std::string& text, bool is_alone) {
  if (contains({"yes", "no", "on", "off"}, lower(text))) {
    throw Invalid(in_quotes(text) +
                  " is ambiguous, because #if reads it as 0; write true or false, or another word");
  }
  if (is_alone && text.find(", ") != std::string::npos)
    throw Invalid(in_quotes(text) + " is one value; put several in [ ], or leave out the spaces");
}

void check_constraint(const std::string& text, const Words& known) {
  evaluate(text, [&](std::string_view name) {
    if (!contains(known, name)) throw Invalid(unknown_name("name", name, known));
    return Value();
  });
}

}  // namespace

double KnobSpace::size() const {
  double product = 1;
  for (const Knob& knob : knobs) product *= static_cast<double>(knob.values.size());
  return product;
}

Value KnobSpace::at(const Point& point) const {
  Value::Map setting;
  for (size_t knob = 0; knob < knobs.size(); ++knob) {
    setting.emplace_back(knobs[knob].name, knobs[knob].values[point[knob]]);
  }
  return setting;
}

bool constraint_holds(std::string_view text, const KnobValues& knobs, const Value& params,
                      const Value* facts) {
  const Value holds = evaluate(text, [&](std::string_view name) {
    if (!name.starts_with(fact_prefix)) return knobs(name).otherwise(params[name]);
    return facts != nullptr ? (*facts)[name.substr(fact_prefix.size())] : Value();
  });
  if (holds.is_text()) throw Invalid(in_quotes(holds.text()) + " is neither true nor false");
  return holds.is_null() ? facts == nullptr : holds.real() != 0;
}

bool KnobSpace::allows(const Value& setting, const Value& params, const Value* facts) const {
  const KnobValues values = [&](std::string_view name) { return setting[name]; };
  return std::all_of(constraints.begin(), constraints.end(), [&](const LocatedText& constraint) {
    try {
      return constraint_holds(constraint.text, values, params, facts);
    } catch (const Invalid& fault) {
      throw InputError(constraint.at, std::string("constraints: ") + fault.what() + ", with " +
                                          bracketed(setting));
    }
  });
}

KnobSpace read_knob_space(const SolutionChoice& choice, const Words& params, const Words& facts,
                          Diagnostics& diagnostics) {
  KnobSpace space;
  Words known = params;
  for (const Axis& axis : choice.knobs) {
    if (!add_once(known, axis.name.text) && choice.own) {
      diagnostics.error(axis.name.at, in_quotes(axis.name.text) +
                                          " is a parameter already; give the knob another name");
    }
    Knob knob{axis.name.text, {}};
    std::set<std::string> spellings;
    for (const LocatedText& written : axis.values) {
      diagnostics.attempt(written.at, [&] {
        if (choice.own) check_macro(written.text, axis.values.size() == 1);
        Value value = read_value(written.text, choice.own.has_value());
        if (!spellings.insert(spell(value)).second) {
          throw Invalid(knob.name + " has the value " + spell(value) + " twice; remove one");
        }
        knob.values.push_back(std::move(value));
      });
    }
    if (!knob.values.empty()) space.knobs.push_back(std::move(knob));
  }

  for (const std::string& fact : facts) known.push_back(std::string(fact_prefix) + fact);
  for (const LocatedText& constraint : choice.constraints) {
    if (diagnostics.attempt(constraint.at, [&] { check_constraint(constraint.text, known); })) {
      space.constraints.push_back(constraint);
    }
  }
  return space;
}

}  // namespace assay::host
