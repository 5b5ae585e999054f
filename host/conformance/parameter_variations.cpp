#include "host/conformance/parameter_variations.hpp"

#include <assay/text.hpp>

#include "host/suite/quantity.hpp"

namespace assay::host {
namespace {

bool is_number(const FieldSpec& field) {
  return field.type == ASSAY_FIELD_INTEGER || field.type == ASSAY_FIELD_REAL;
}

/// A number's come in the order of their worth: an odd size is the likeliest to show a fault.
Words alternatives_to(const FieldSpec& field, const Value& value) {
  if (field.type == ASSAY_FIELD_BOOL) return {value == true ? "false" : "true"};
  if (is_number(field) && !value.is_number()) return {};
  if (field.type == ASSAY_FIELD_REAL)
    return {number_text(value.real() == 0 ? 0.5 : value.real() / 2), number_text(value.real() + 1)};
  Words texts;
  if (field.type == ASSAY_FIELD_INTEGER && std::abs(value.real()) < 0x1p61) {
    const int64_t number = value.integer();
    for (const int64_t other : {number + 1, 2 * number, number / 2})
      add_once(texts, std::to_string(other));
  }
  if (field.type == ASSAY_FIELD_CHOICE) texts = field.choices;
  std::erase(texts, spell(value));
  return texts;
}

/// A workload with no shape may be too large for the device by default.
Words fallbacks_for(const FieldSpec& field, const Value& value) {
  Words texts = alternatives_to(field, value);
  if (field.type == ASSAY_FIELD_INTEGER && !texts.empty())
    texts.insert(texts.begin(), std::to_string(value.integer() / 64));
  return texts;
}

/// Whether it was run, and right. Only a fault of the solution is thrown.
bool attempt(const std::function<void()>& body) {
  try {
    body();
    return true;
  } catch (const Error& error) {
    if (error.status() == ASSAY_WRONG) throw;
    return false;
  }
}

}  // namespace

/// The first spelling of a name is the one that counts.
FieldTexts with(FieldTexts given, const std::string& name, const std::string& text) {
  given.emplace(given.begin(), name, text);
  return given;
}

FieldTexts Variations::first_served(const std::vector<FieldTexts>& usual) const {
  try {
    run(usual.front());
    return usual.front();
  } catch (const Unsupported&) {
    for (const FieldTexts& given : usual) {
      if (&given != usual.data() && attempt([&] { run(given); })) return given;
    }
    for (const FieldTexts& given : usual) {
      Value values;
      attempt([&] { values = bind(given); });
      for (const FieldSpec& field : fields) {
        for (const std::string& text : fallbacks_for(field, values[field.name])) {
          FieldTexts changed = with(given, field.name, text);
          if (attempt([&] { run(changed); })) return changed;
        }
      }
    }
    throw;
  }
}

FieldTexts Variations::reshaped(const FieldTexts& served, FieldTexts shape) const {
  shape.insert(shape.end(), served.begin(), served.end());
  return attempt([&] { run(shape); }) ? shape : served;
}

void Variations::try_around(const FieldTexts& served, const std::vector<FieldTexts>& shapes) const {
  bool has_varied = !shapes.empty();
  for (const FieldTexts& shape : shapes) reshaped(served, shape);

  const Value values = bind(served);
  FieldTexts together = served;
  size_t changes = 0;
  for (const FieldSpec& field : fields) {
    const Words texts = alternatives_to(field, values[field.name]);
    has_varied = has_varied || !texts.empty();
    std::optional<size_t> taken;
    for (size_t index = 0; index < texts.size() && !(taken && is_number(field)); ++index) {
      if (attempt([&] { run(with(served, field.name, texts[index])); }) && !taken) taken = index;
    }
    if (!taken) continue;
    // A number's default may rest on the earlier changes, as a stride does on a size.
    attempt([&] {
      const Words now =
          is_number(field) ? alternatives_to(field, bind(together)[field.name]) : texts;
      if (*taken >= now.size()) return;
      FieldTexts changed = with(together, field.name, now[*taken]);
      bind(changed);
      together = std::move(changed);
      ++changes;
    });
  }
  if (changes > 1) attempt([&] { run(together); });
  if (!has_varied) throw Unsupported("its workload has no parameter to vary");
}

}  // namespace assay::host
