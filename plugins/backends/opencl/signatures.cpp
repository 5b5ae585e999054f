#include "signatures.hpp"

#include <map>

#include "common/words.hpp"

namespace assay::opencl {
namespace {

/// From "NAME TYPE" or "NAME TYPE*".
Value parameter_of(std::string_view text) {
  static const std::map<std::string_view, const char*> dtypes{
      {"float", "f32"}, {"double", "f64"}, {"half", "f16"}, {"int", "i32"},
      {"long", "i64"},  {"uchar", "u8"},   {"uint", "u32"}, {"ulong", "u64"}};
  const size_t space = text.find(' ');
  const std::string_view type = trim(text.substr(space + 1, text.find('*') - space - 1));
  Value parameter = Value::Map{{"name", text.substr(0, space)}, {"buffer", text.ends_with('*')}};
  if (dtypes.contains(type)) parameter.set("dtype", dtypes.at(type));
  return parameter;
}

}  // namespace

std::string signatures_of(cl_program program) {
  std::string lines;
  const auto names =
      find_info<std::string>(api().clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
  for (const std::string& name : split(names.value_or(""), ';')) {
    const OwnedKernel kernel(api().clCreateKernel(program, name.c_str(), nullptr));
    if (kernel == nullptr) continue;
    const auto ask = api().clGetKernelArgInfo;
    const auto count = info<cl_uint>(api().clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS);
    std::string line = name;
    for (cl_uint at = 0; at < count; ++at) {
      const auto space = find_info<cl_uint>(ask, kernel.get(), at, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
      const auto called = find_info<std::string>(ask, kernel.get(), at, CL_KERNEL_ARG_NAME);
      const auto type = find_info<std::string>(ask, kernel.get(), at, CL_KERNEL_ARG_TYPE_NAME);
      if (!space || !called || !type) return "";
      line += "," + *called + " " + (*space == CL_KERNEL_ARG_ADDRESS_LOCAL ? "__local" : *type);
    }
    lines += line + "\n";
  }
  return lines;
}

Signature signature_in(const std::string& signatures, const std::string& entry) {
  for (const std::string& line : split(signatures, '\n')) {
    const Words parts = split(line, ',');
    if (parts.at(0) != entry) continue;
    std::vector<bool> is_local;
    Value::List parameters;
    for (size_t at = 1; at < parts.size(); ++at) {
      is_local.push_back(parts[at].ends_with(" __local"));
      if (!is_local.back()) parameters.push_back(parameter_of(parts[at]));
    }
    return {is_local, parameters};
  }
  return {};
}

}  // namespace assay::opencl
