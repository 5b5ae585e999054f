#include "parameters.hpp"

#include <algorithm>
#include <cmath>

#include <assay/host.hpp>

#include "input_files.hpp"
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
  Words known = tensor_type_names();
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
    return choice_field(of, "a type", {dtype_names[At].first.data()..., "tf32", "c64", "c128"});
  }
  (name, std::make_index_sequence<dtype_names.size()>());
}

/// Whether it chooses a file, and its default is no number or type.
bool is_file_name(const std::string& name, const std::string& text, const Parameters& earlier,
                  const WorkloadDefinition& workload) {
  if (std::ranges::none_of(workload.tensors, [&](const TensorDefinition& tensor) {
        return tensor.fill.file.is_stated() && names_parameter(tensor.fill.file, name);
      })) {
    return false;
  }
  try {
    evaluate_default(text, earlier.defaults);
    return false;
  } catch (const Invalid&) {
    return true;
  }
}

bool is_derived(const std::string& text, const Parameters& earlier,
                const WorkloadDefinition& workload) {
  return std::ranges::any_of(workload.tensors,
                             [&](const auto& tensor) { return mentions(text, tensor.name); }) ||
         std::ranges::any_of(earlier.derived,
                             [&](const auto& each) { return mentions(text, each.first); });
}

}  // namespace

Parameters read_parameters(const Definition& params, const WorkloadDefinition& workload) {
  Parameters read;
  Value unknown = Value::Map{};
  for (const Definition& member : params.members()) unknown.set(member.key(), {});
  for (const Definition& member : params.members()) {
    require_name(member, {"device", "true", "false"});
    const char* name = read.texts.emplace_back(member.key()).c_str();
    std::string& text = read.texts.emplace_back(trim(member.text("1")));
    Value value;
    if (is_file_name(name, text, read, workload)) {
      value = text;
      read.fields.push_back(text_field(name, "it chooses a file").always_in_id());
    } else if (is_derived(text, read, workload)) {
      member.attempt([&] { evaluate_with_files(workload, text, unknown); });
      read.derived.emplace_back(name, Expression{text, member.place()});
      read.fields.push_back(integer_field(name, "read from a file").always_in_id().derived());
    } else {
      member.attempt([&] { value = evaluate_default(text, read.defaults); });
      read.fields.push_back(field_for(name, text, value));
      if (contains({"true", "false"}, lower(text)) || contains(tensor_type_names(), lower(text)))
        text = lower(text);
    }
    read.fields.back().fallback(text.c_str());
    read.defaults.set(name, value);
  }
  return read;
}

void Parameters::derive(const WorkloadDefinition& workload, Value& values) const {
  for (const auto& [name, expression] : derived) {
    Value value;
    try {
      value = evaluate_with_files(workload, expression.text, values);
    } catch (const Invalid& fault) {
      throw Invalid("these parameters do not suit " + expression.place + fault.what());
    }
    if (!values[name].is_null() && values[name] != value)
      throw Failed("the file that gives " + name + " has changed during the run; run again");
    values.set(name, value);
  }
  for (const auto& [name, value] : values.map()) {
    if (value.is_null())
      throw Invalid(name + ": it rests on a size that is read from a file later; give it a number");
  }
}

}  // namespace assay::own
