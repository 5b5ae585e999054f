#include "program.hpp"

#include <assay/dtype.hpp>

namespace assay::wgsl {
namespace {

std::string filled(std::string text, std::string_view blank, const std::string& with) {
  for (size_t at = text.find(blank); at != std::string::npos; at = text.find(blank, at)) {
    text.replace(at, blank.size(), with);
  }
  return text;
}

std::string access_to(const Operand& operand, size_t binding) {
  if (!operand.tensor) return filled(std::string(file_named("absent")), "$name", operand.name);
  const std::string storage = dtype_bytes(operand.tensor->dtype) == 2 ? "packed" : "wide";
  std::string text;
  if (operand.is_output) {
    text = file_named("write_" + storage + (operand.is_aligned ? "_aligned" : ""));
  } else {
    text.append(file_named("read_" + storage)).append(file_named("read_run"));
  }
  text = filled(text, "$name", operand.name);
  text = filled(text, "$type", dtype_name(operand.tensor->dtype));
  text = filled(text, "$binding", std::to_string(binding));
  return filled(text, "$aligned", operand.is_aligned ? "true" : "false");
}

}  // namespace

std::string_view file_named(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> files[] = {
#include "files.inc"
  };
  for (const auto& [known, text] : files) {
    if (known == name) return text;
  }
  throw Failed("kernels/wgsl has no " + std::string(name) + ".wgsl");
}

std::string program_of(const std::vector<const char*>& files, const std::vector<Operand>& operands,
                       assay_dtype real) {
  std::string text;
  for (const char* file : files) text += file_named(file);
  text += "alias Real = " + dtype_name(real) + ";\n";
  text.append(file_named("prelude")).append(file_named("exp_" + dtype_name(real)));
  size_t binding = 0;
  for (const Operand& operand : operands) {
    text += access_to(operand, binding);
    if (operand.tensor) ++binding;
  }
  return text;
}

}  // namespace assay::wgsl
