#include "host/plan/binding.hpp"

#include <algorithm>

#include <assay/text.hpp>

#include "host/suite/expression.hpp"

namespace assay::host {
namespace {

Counting counting_of(const FieldSpec& field) {
  return field.unit == "bytes" ? Counting::bytes : Counting::things;
}

Value read_integer(const FieldSpec& field, const std::string& text, const Names& names) {
  if (!is_expression(text)) return parse_integer(text, counting_of(field));
  try {
    Value value = evaluate(text, names, counting_of(field));
    if (!value.is_null() && !value.is_integer()) throw Invalid("it is not a whole number");
    return value;
  } catch (const Invalid& fault) {
    throw Invalid("in " + in_quotes(text) + ": " + fault.what());
  }
}

Value read(const FieldSpec& field, const std::string& text, const Names& names) {
  const std::string word = lower(trim(text));
  switch (field.type) {
    case ASSAY_FIELD_INTEGER: return read_integer(field, text, names);
    case ASSAY_FIELD_REAL:
      return word.ends_with('%') ? parse_fraction(text) : parse_real(text, counting_of(field));
    case ASSAY_FIELD_BOOL: return parse_flag(text);
    case ASSAY_FIELD_CHOICE:
      if (!contains(field.choices, word))
        throw Invalid(unknown_name("choice", text, field.choices));
      return word;
    case ASSAY_FIELD_PEER:
      return word == "each" || word == "none" ? Value(word) : parse_integer(text);
    default: return text;
  }
}

Value default_of(const FieldSpec& field, const Names& names) {
  const std::string& text = *field.fallback;
  const bool is_computed = (field.type == ASSAY_FIELD_CHOICE && !contains(field.choices, text)) ||
                           (field.type == ASSAY_FIELD_BOOL && text.find('?') != text.npos) ||
                           (field.type == ASSAY_FIELD_PEER && text != "each" && text != "none");
  if (!is_computed) return read(field, text, names);
  const Value word = evaluate(text, names);
  return word.is_null() ? word : read(field, spell(word), names);
}

void check_range(const FieldSpec& field, const Value& value) {
  if (!value.is_number()) return;
  const double least = field.minimum.value_or(field.type == ASSAY_FIELD_PEER ? 0 : value.real());
  const double most = field.maximum.value_or(value.real());
  if (value.real() < least) {
    throw Invalid("it must be at least " + number_text(least) + ", not " + spell(value));
  }
  if (value.real() > most) {
    throw Invalid("it must be at most " + number_text(most) + ", not " + spell(value));
  }
}

class Binder {
 public:
  Binder(const Value& facts, const Words& fact_names) : facts_(facts), fact_names_(fact_names) {}

  void add(const FieldSpec& field, const std::string* text) {
    if (field.is_derived) {
      if (text != nullptr) throw Invalid("the workload works it out, so it cannot be set");
      return set_unknown(field);
    }
    if (text == nullptr && field.is_optional) return;
    if (text == nullptr && !field.fallback) throw Invalid("it has no default; give it a value");
    const Value value = text != nullptr ? read(field, *text, names_) : default_of(field, names_);
    check_range(field, value);
    if (value.is_null() && bound_.unknown_fact.empty()) bound_.unknown_fact = missing_fact_;
    if (field.type == ASSAY_FIELD_PEER && value == "none") return;
    if (field.always_in_id || field.type == ASSAY_FIELD_PEER ||
        (text != nullptr && !is_default(field, value))) {
      bound_.shown.set(field.name, value);
    }
    bound_.values.set(field.name, value);
  }

  /// Makes it unknown, so that the fields that depend on it give no errors of their own.
  void set_unknown(const FieldSpec& field) { bound_.values.set(field.name, {}); }

  Bound take() { return std::move(bound_); }

 private:
  bool is_default(const FieldSpec& field, const Value& value) {
    return field.fallback && !value.is_null() && value == default_of(field, names_);
  }

  Value look_up(std::string_view name) {
    constexpr std::string_view prefix = "device.";
    if (name.starts_with(prefix)) {
      name.remove_prefix(prefix.size());
      if (facts_.has(name)) return facts_[name];
      if (!contains(fact_names_, name)) throw Invalid(unknown_name("fact", name, fact_names_));
      missing_fact_ = name;
      return {};
    }
    Words earlier;
    for (const auto& [known, value] : bound_.values.map()) {
      if (known == name) return value;
      earlier.push_back(known);
    }
    earlier.emplace_back("device.FACT");
    throw Invalid(unknown_name("name", name, earlier));
  }

  const Value& facts_;
  const Words& fact_names_;
  Names names_ = [this](std::string_view name) { return look_up(name); };
  std::string missing_fact_;  ///< The last one that was looked up and not found.
  Bound bound_{Value::Map{}, Value::Map{}, ""};
};

}  // namespace

Bound bind_fields(const FieldSpecs& schema, const FieldTexts& given, const Value& facts,
                  const Words& fact_names) {
  Words faults;
  for (const auto& [name, text] : given) {
    if (find_named(schema, name) == nullptr)
      faults.push_back(unknown_name("parameter", name, names_of_each(schema)));
  }
  Binder binder(facts, fact_names);
  for (const FieldSpec& field : schema) {
    const auto found = std::find_if(given.begin(), given.end(),
                                    [&](const auto& each) { return each.first == field.name; });
    try {
      binder.add(field, found != given.end() ? &found->second : nullptr);
    } catch (const Invalid& fault) {
      faults.push_back(field.name + ": " + fault.what());
      binder.set_unknown(field);
    }
  }
  if (!faults.empty()) throw FieldErrors(std::move(faults));
  return binder.take();
}

}  // namespace assay::host
