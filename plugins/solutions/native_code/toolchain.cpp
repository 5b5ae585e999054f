#include "toolchain.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <assay/host.hpp>

#include "common/files.hpp"

namespace assay::native {
namespace {

/// What the variable says, or else the first of `usual` that is installed.
Words find_compiler(const char* variable, const Words& usual) {
  const std::string wanted(trim(environment(variable).value_or("")));
  for (const std::string& name : wanted.empty() ? usual : Words{wanted}) {
    if (const auto path = find_program(name)) return {absolute_path(*path)};
  }
  if (wanted.empty()) {
    throw Unavailable(
        fmt::format("{} is not installed; install it, or set {}", name_in(usual[0]), variable));
  }
  Words words = split(wanted, ' ');
  std::erase(words, "");
  const auto path = find_program(words[0]);
  if (!path) {
    log(ASSAY_LOG_VERBOSE, fmt::format("{} is {}", variable, in_quotes(wanted)));
    throw Unavailable(
        fmt::format("the variable {} names no program; correct or unset it", variable));
  }
  words[0] = absolute_path(*path);
  return words;
}

Words in_toolkit(const char* variable, const std::string& usual_home, const std::string& name) {
  Words places{name, usual_home + "/bin/" + name};
  if (const auto home = environment(variable))
    places.insert(places.begin(), *home + "/bin/" + name);
  return places;
}

Words compiler_for(Language language) {
  switch (language) {
    case Language::c: return find_compiler("CC", {"cc", "gcc", "clang"});
    case Language::cpp: return find_compiler("CXX", {"c++", "g++", "clang++"});
    case Language::cuda:
      return find_compiler("CUDACXX", in_toolkit("CUDA_HOME", "/usr/local/cuda", "nvcc"));
    default: return find_compiler("HIPCXX", in_toolkit("ROCM_PATH", "/opt/rocm", "hipcc"));
  }
}

/// What -march=native stands for. One cache may serve all the nodes of a cluster.
std::string describe_processor() {
  const Words lasting{"vendor_id", "cpu family",      "model",    "model name",
                      "flags",     "CPU implementer", "CPU part", "Features"};
  const std::string all = read_file("/proc/cpuinfo", 4096);
  std::string kept;
  for (const std::string& line : split(all.substr(0, all.find("\n\n")), '\n')) {
    if (contains(lasting, trim(line.substr(0, line.find(':'))))) kept += line + "\n";
  }
  return kept;
}

/// The flags for the code's processor, unless the user's flags name one.
Words target_flags(const UserCode& code) {
  const auto names_any = [&](const Words& flags) {
    return std::ranges::any_of(
        flags, [&](const auto& flag) { return !values_of(code.options.flags, flag).empty(); });
  };
  const std::string& target = code.architecture;
  if (code.language == Language::cuda) {
    if (target.find('_') == std::string::npos) throw Unsupported("a .cu needs a CUDA device");
    if (names_any({"-arch", "--gpu-architecture", "-gencode", "--generate-code"})) return {};
    // -arch=sm_90a would also ask for plain sm_90, which lacks the instructions that it is for.
    return {"-gencode=arch=compute" + target.substr(target.find('_')) + ",code=" + target};
  }
  if (code.language == Language::hip)
    return names_any({"--offload-arch"}) ? Words{} : Words{"--offload-arch=" + target};
#if defined(__x86_64__)
  if (!names_any({"-march", "-mcpu"})) return {"-march=native"};
#elif defined(__aarch64__) || defined(__powerpc64__)
  if (!names_any({"-march", "-mcpu"})) return {"-mcpu=native"};
#endif
  return {};
}

/// nvcc pastes the linker's flags into a shell command of its own, and splits them at commas.
std::string quoted_for_nvcc(const std::string& word) {
  std::string quoted;
  for (const char letter : word) {
    if (std::string_view("$`\"\\").find(letter) != std::string_view::npos) quoted += '\\';
    quoted += letter;
  }
  return "\"" + quoted + "\"";
}

}  // namespace

Toolchain find_toolchain(const UserCode& code) {
  const BuildOptions& options = code.options;
  Toolchain toolchain{compiler_for(code.language), {}};
  Words& folders = toolchain.library_folders;
  for (const std::string& folder : values_of(options.flags, "-L"))
    add_once(folders, path_from(options.folder, folder));
  for (const std::string& library : options.libraries)
    add_once(folders, library.starts_with('/') ? folder_of(library) : options.folder);
  for (const char* name : {"/../lib64", "/../lib"}) {
    const std::string folder = folder_of(toolchain.program[0]) + name;
    if (code.language == Language::cuda && is_file(folder + "/libcudart.so"))
      folders.push_back(folder);
  }
  return toolchain;
}

Words compile_command(const Toolchain& toolchain, const UserCode& code, const BuildFiles& files) {
  const bool is_nvcc = code.language == Language::cuda;
  Words command = toolchain.program;
  const auto add = [&](const Words& more) {
    command.insert(command.end(), more.begin(), more.end());
  };
  const auto add_for_linker = [&](const Words& flags) {
    for (const std::string& flag : flags) add({"-Xlinker", is_nvcc ? quoted_for_nvcc(flag) : flag});
  };

  add({"-O3", "-shared", "-MD", "-MF", files.dependencies, "-o", files.library});
  // CUDA's static runtime would start anew for each candidate.
  add(is_nvcc ? Words{"-Xcompiler", "-fPIC", "-cudart", "shared"}
              : Words{"-fPIC", "-fvisibility=hidden", "-pthread"});
  add(target_flags(code));
  for (const std::string& folder : code.options.include) command.push_back("-I" + folder);
  command.push_back(files.unit);

  // With DT_RPATH, LD_LIBRARY_PATH cannot put another library in the place of the one named.
  add_for_linker(
      {"--trace", "--no-undefined", "--disable-new-dtags", "--version-script=" + files.exports});
  add(code.options.flags);
  for (const std::string& folder : toolchain.library_folders) {
    command.push_back("-L" + folder);
    add_for_linker({"-rpath=" + folder});
  }
  for (const std::string& library : code.options.libraries)
    command.push_back(library.starts_with('/') ? library : "-l" + library);
  command.emplace_back("-lm");
  return command;
}

std::string build_settings(const Toolchain& toolchain, const UserCode& code) {
  static const std::string processor = describe_processor();
  Words settings = compile_command(toolchain, code, {});
  settings.insert(settings.end(), {processor, code.options.folder});
  for (const std::string& word : toolchain.program)
    settings.push_back(file_stamp(find_program(word).value_or("")));
  for (const char* name :
       {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH",
        "GCC_EXEC_PREFIX", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN",
        "HIPCC_COMPILE_FLAGS_APPEND", "HIPCC_LINK_FLAGS_APPEND"}) {
    settings.push_back(environment(name).value_or(""));
  }
  return join(settings, "\n");
}

}  // namespace assay::native
