#include "program.hpp"

#include <fmt/core.h>

#include <assay/host.hpp>

#include "common/text.hpp"
#include "defines/defines.hpp"

namespace assay::opencl {
namespace {

std::string text_of(const assay_source& source) {
  std::string text = define_lines(copy_of(source.defines));
  text += "#line 1 \"";
  for (const char letter : printable(source.file)) {
    if (letter == '"' || letter == '\\') text += '\\';
    text += letter;
  }
  return text + "\"\n" + source.text;
}

std::string options_of(const assay_source& source) {
  std::string options = "-cl-kernel-arg-info";
  for (const char* flag : listed(source.flags)) options.append(" ").append(flag);
  return options;
}

OwnedProgram from_text(const Session& session, const char* file, const std::string& text,
                       const std::string& options) {
  log(ASSAY_LOG_VERBOSE, std::string("compiling ") + file);
  const char* start = text.c_str();
  OwnedProgram program(create("load a kernel's source", api().clCreateProgramWithSource,
                              session.context.get(), 1, &start, nullptr));
  const cl_int status =
      api().clBuildProgram(program.get(), 1, &session.device, options.c_str(), nullptr, nullptr);
  if (status == CL_SUCCESS) return program;
  const auto build_log = find_info<std::string>(api().clGetProgramBuildInfo, program.get(),
                                                session.device, CL_PROGRAM_BUILD_LOG);
  throw Failed(
      fmt::format("{} does not compile: {}\n{}", file, error_name(status), build_log.value_or("")));
}

/// Null if the driver refuses it.
OwnedProgram from_binary(const Session& session, const std::string& binary,
                         const std::string& options) {
  const size_t bytes = binary.size();
  const auto* start = reinterpret_cast<const unsigned char*>(binary.data());
  OwnedProgram program(api().clCreateProgramWithBinary(session.context.get(), 1, &session.device,
                                                       &bytes, &start, nullptr, nullptr));
  if (program == nullptr || api().clBuildProgram(program.get(), 1, &session.device, options.c_str(),
                                                 nullptr, nullptr) != CL_SUCCESS) {
    return nullptr;
  }
  return program;
}

/// Empty if the driver gives none.
std::string binary_of(cl_program program) {
  std::string binary(
      find_info<size_t>(api().clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES).value_or(0), 0);
  char* start = binary.data();
  const cl_int status =
      api().clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, &start, nullptr);
  return status == CL_SUCCESS ? binary : "";
}

OwnedProgram build(const Session& session, const assay_source& source, std::string& signatures) {
  const std::string text = text_of(source);
  const std::string options = options_of(source);
  OwnedProgram program;
  const auto compile = [&] {
    program = from_text(session, source.file, text, options);
    signatures = signatures_of(program.get());
  };
  // OpenCL does not tell which files a source included, so no key of our own could cover them.
  if ((text + options).find("include") != std::string::npos &&
      !copy_of(source.defines).has(ASSAY_INCLUDES_STAMP)) {
    compile();
    return program;
  }
  std::string key = "opencl with whole signatures\n";
  for (const char* fact : {"platform", "name", "compiler_target", "driver", "opencl_version"}) {
    key += session.facts[fact].otherwise("").text() + "\n";
  }
  const std::string packed = cached(key + options + "\n" + text, [&] {
    compile();
    return signatures + '\0' + binary_of(program.get());
  });
  if (program != nullptr) return program;
  signatures = packed.substr(0, packed.find('\0'));
  program = from_binary(session, packed.substr(signatures.size() + 1), options);
  if (program == nullptr) compile();
  return program;
}

}  // namespace

Program build_program(const Session& session, const assay_source& source) {
  std::string signatures;
  OwnedProgram program = build(session, source, signatures);
  return {std::move(program), signature_in(signatures, source.entry)};
}

}  // namespace assay::opencl
