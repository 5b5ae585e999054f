#include "program.hpp"

#include <array>

#include <assay/host.hpp>

#include "buffer.hpp"
#include "common/text.hpp"
#include "signatures.hpp"

namespace assay::opencl {
namespace {

std::string macro_text(const Value& value) {
  if (value.is_null()) return "";
  if (value.is_text()) return value.text();
  if (value.type() == ASSAY_VALUE_BOOL) return value.flag() ? "1" : "0";
  if (value.type() == ASSAY_VALUE_SIGNED) return std::to_string(value.integer());
  if (value.type() == ASSAY_VALUE_UNSIGNED) return std::to_string(value.count());
  const std::string real = number_text(value.real());
  return real.find_first_of(".en") == std::string::npos ? real + ".0" : real;
}

/// Macros go in the text: drivers split their options at spaces, each in its own way.
std::string text_of(const assay_source& source) {
  std::string text;
  const Value defines = copy_of(source.defines);
  for (const auto& [name, value] : defines.map()) {
    text += "#define " + name + " " + macro_text(value) + "\n";
  }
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
  throw Failed(std::string(file) + " does not compile: " + error_name(status) + "\n" +
               build_log.value_or(""));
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

OwnedKernel kernel_of(cl_program program, const assay_source& source) {
  cl_int status = CL_SUCCESS;
  OwnedKernel kernel(api().clCreateKernel(program, source.entry, &status));
  if (status == CL_INVALID_KERNEL_NAME) {
    throw Failed(std::string(source.file) + " has no __kernel called \"" + source.entry + "\"");
  }
  check(status, "load a kernel");
  return kernel;
}

bool is_local(const assay_argument& argument) {
  return argument.buffer == nullptr && argument.scalar == nullptr;
}

}  // namespace

CompiledKernel::CompiledKernel(const Session& session, const assay_source& source)
    : session_(session),
      entry_(source.entry),
      program_(build(session, source, signatures_)),
      kernel_(kernel_of(program_.get(), source)),
      parameters_(info<cl_uint>(api().clGetKernelInfo, kernel_.get(), CL_KERNEL_NUM_ARGS)),
      locals_(locals_in(signatures_, entry_)),
      declared_shared_bytes_(info<cl_ulong>(api().clGetKernelWorkGroupInfo, kernel_.get(),
                                            session.device, CL_KERNEL_LOCAL_MEM_SIZE)),
      max_shared_bytes_(session.facts["shared_bytes"].count()) {}

Value CompiledKernel::parameters() const { return parameters_in(signatures_, entry_); }

void CompiledKernel::launch(const assay_launch& launch) {
  uint64_t shared_bytes = declared_shared_bytes_ + launch.shared_bytes;
  for (const auto* const* next = launch.arguments; next != nullptr && *next != nullptr; ++next) {
    // The sum must not wrap.
    if (is_local(**next)) shared_bytes += std::min((*next)->bytes, uint64_t{1} << 48U);
  }
  if (shared_bytes > max_shared_bytes_) {
    throw Unsupported(entry_ + " needs " + bytes_text(shared_bytes) +
                      " of local memory, and the device has " + bytes_text(max_shared_bytes_));
  }
  set_arguments(launch);
  std::array<size_t, 3> items{};
  std::array<size_t, 3> block{};
  for (size_t axis = 0; axis < 3; ++axis) {
    block[axis] = launch.block[axis];
    // PoCL and NVIDIA's driver count the blocks of an axis in 32 bits.
    if (launch.grid[axis] == 0 || launch.grid[axis] >> 32U != 0 || block[axis] == 0) {
      throw Unsupported(entry_ + " is launched with " + std::to_string(launch.grid[axis]) +
                        " blocks of " + std::to_string(block[axis]) +
                        " on an axis; each must be from 1 to 2^32 - 1");
    }
    items[axis] = launch.grid[axis] * block[axis];
  }
  const cl_int status =
      api().clEnqueueNDRangeKernel(session_.queue.get(), kernel_.get(), 3, nullptr, items.data(),
                                   block.data(), 0, nullptr, nullptr);
  if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE) {
    refuse_block(launch);
  }
  if (status == CL_INVALID_GLOBAL_WORK_SIZE) {
    throw Unsupported("the grid of " + entry_ + " is larger than the device allows");
  }
  if (status != CL_SUCCESS) check(status, ("launch " + entry_).c_str());
}

void CompiledKernel::set_arguments(const assay_launch& launch) {
  cl_uint given = 0;
  while (launch.arguments != nullptr && launch.arguments[given] != nullptr) ++given;
  const bool dynamic = launch.shared_bytes != 0;
  if (given + (dynamic ? 1 : 0) != parameters_) {
    throw Failed(entry_ + " has " + std::to_string(parameters_) + " parameters, and is given " +
                 std::to_string(given) + " arguments" + (dynamic ? " and local memory" : "") +
                 "; a __local pointer takes \"local:BYTES\", or if it is last, the shared memory");
  }
  const auto set = [&](cl_uint index, size_t bytes, const void* value) {
    // The driver would take local memory of a pointer's size for a null buffer.
    if (index < locals_.size() && locals_[index] != (value == nullptr)) {
      throw Failed("parameter " + std::to_string(index + 1) + " of " + entry_ +
                   (value == nullptr ? " is no __local pointer, and is given local memory"
                                     : " is a __local pointer; give it \"local:BYTES\""));
    }
    const cl_int status = api().clSetKernelArg(kernel_.get(), index, bytes, value);
    if (status == CL_SUCCESS) return;
    throw Failed("argument " + std::to_string(index + 1) + " of " + entry_ +
                 " does not fit its parameter's type: " + error_name(status));
  };
  for (cl_uint index = 0; index < given; ++index) {
    const assay_argument argument = whole(launch.arguments[index]);
    if (argument.buffer == nullptr) {
      set(index, argument.bytes, argument.scalar);
    } else {
      cl_mem part = on_device(*argument.buffer).part(argument.offset_bytes, argument.bytes);
      set(index, sizeof(cl_mem), &part);
    }
  }
  if (dynamic) set(given, launch.shared_bytes, nullptr);
}

void CompiledKernel::refuse_block(const assay_launch& launch) const {
  const auto most = info<size_t>(api().clGetKernelWorkGroupInfo, kernel_.get(), session_.device,
                                 CL_KERNEL_WORK_GROUP_SIZE);
  throw Unsupported(entry_ + " cannot run in blocks of " + std::to_string(launch.block[0]) + " x " +
                    std::to_string(launch.block[1]) + " x " + std::to_string(launch.block[2]) +
                    ": the device allows it at most " + std::to_string(most) +
                    " threads, in the shape that reqd_work_group_size asks for, if any");
}

}  // namespace assay::opencl
