#include "parameters.hpp"

#include <cmath>

#include <assay/host.hpp>

#include "native_code/source_text.hpp"
#include "problem_spec.hpp"

namespace assay::own {
namespace {

/// 1e6 and 1.5Ki are whole; 1.0, 100% and 1e30 are not meant to be.
bool is_spelt_as_real(const std::string& text, double number) {
  const bool is_decimal = text.find('.') != std::string::npos && !text.ends_with('i');
  return is_decimal || text.ends_with('%') || number != std::trunc(number) ||
         std::abs(number) >= 0x1p63;
}

Value evaluate_default(const std::string& text, const Value& earlier) {
  const std::string word = lower(text);
  if (word == "true" || word == "false") return word == "true";
  Words known = native::type_names();
  if (contains(known, word)) return word;
  if (const auto number = native::plain_number(text))
    return is_spelt_as_real(text, *number) ? Value(*number) : evaluate_number(text, {});

  const Words names = keys_of(earlier);
  known.insert(known.end(), names.begin(), names.end());
  if (native::is_identifier(text) && !contains(names, text))
    throw Invalid(unknown_name("type or earlier parameter", text, known));
  native::check_expression(text,
                           Value::Map{{"params", Value::list_of(names)}, {"knobs", Value::List{}}});
  Value value = text.find("device.") == std::string::npos ? evaluate(text, earlier) : Value();
  if (value.type() == ASSAY_VALUE_REAL)
    throw Invalid("a real parameter's default must be a number; write it out");
  return value;
}

Field field_for(const char* name, const std::string& text, const Value& value) {
  if (contains({"true", "false"}, lower(text))) return bool_field(name, "true or false");
  if (value.type() == ASSAY_VALUE_REAL) return real_field(name, "a real number");
  if (!value.is_text()) return integer_field(name, "a whole number").always_in_id();
  return []<size_t... At>(const char* of, std::index_sequence<At...>) {
    return choice_field(of, "a type", {dtype_names[At].first.data()...});
  }
  (name, std::make_index_sequence<dtype_names.size()>());
}

}  // namespace

Parameters read_parameters(const Definition& params) {
  Parameters read;
  for (const Definition& member : params.members()) {
    require_name(member, {"device", "true", "false"});
    const std::string text(trim(member.text("1")));
    Value value;
    member.attempt([&] { value = evaluate_default(text, read.defaults); });
    read.defaults.set(member.key(), value);
    const bool is_keyword =
        contains({"true", "false"}, lower(text)) || contains(native::type_names(), lower(text));
    read.fields.push_back(field_for(read.texts.emplace_back(member.key()).c_str(), text, value));
    read.fields.back().fallback(read.texts.emplace_back(is_keyword ? lower(text) : text).c_str());
  }
  return read;
}

}  // namespace assay::own
