// The parameters of a program's kernels. A driver tells them only of a program that it has built
// from source, so they are kept as text beside the binary.
#pragma once

#include <array>

#include "api.hpp"
#include "common/words.hpp"

namespace assay::opencl {

/// A line for each kernel, "KERNEL,NAME TYPE,NAME TYPE*,NAME __local".
inline std::string signatures_of(cl_program program) {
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

/// For each parameter, whether it is a __local pointer; none if the driver did not tell.
inline std::vector<bool> locals_in(const std::string& signatures, const std::string& entry) {
  std::vector<bool> locals;
  for (const std::string& line : split(signatures, '\n')) {
    const Words parts = split(line, ',');
    for (size_t at = 1; at < parts.size() && parts[0] == entry; ++at)
      locals.push_back(parts[at].ends_with(" __local"));
  }
  return locals;
}

/// As compiler.h describes them, without the __local pointers; or null.
inline Value parameters_in(const std::string& signatures, const std::string& entry) {
  constexpr std::array<std::pair<std::string_view, const char*>, 8> dtypes{{{"float", "f32"},
                                                                            {"double", "f64"},
                                                                            {"half", "f16"},
                                                                            {"int", "i32"},
                                                                            {"long", "i64"},
                                                                            {"uchar", "u8"},
                                                                            {"uint", "u32"},
                                                                            {"ulong", "u64"}}};
  for (const std::string& line : split(signatures, '\n')) {
    const Words parts = split(line, ',');
    if (parts.at(0) != entry) continue;
    Value::List parameters;
    for (size_t at = 1; at < parts.size(); ++at) {
      const std::string& part = parts[at];
      if (part.ends_with(" __local")) continue;
      const size_t space = part.find(' ');
      const std::string type = part.substr(space + 1, part.find('*') - space - 1);
      Value parameter =
          Value::Map{{"name", part.substr(0, space)}, {"buffer", part.ends_with('*')}};
      for (const auto& [name, dtype] : dtypes) {
        if (trim(type) == name) parameter.set("dtype", dtype);
      }
      parameters.push_back(parameter);
    }
    return parameters;
  }
  return {};
}

}  // namespace assay::opencl
