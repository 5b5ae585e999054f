#include "runtime.hpp"

#include <fmt/core.h>

#include "common/files.hpp"

namespace assay::hip {
namespace {

/// For each soname in turn: on the loader's path, under ROCM_PATH, and in ROCm's usual folder.
std::vector<std::string> rocm_files(const std::string& stem, const std::vector<int>& majors) {
  const std::string folder = environment("ROCM_PATH").value_or("/opt/rocm");
  std::vector<std::string> files;
  for (const int major : majors) {
    files.push_back(fmt::format("{}.so.{}", stem, major));
    files.push_back(fmt::format("{}/lib/{}", folder, files.back()));
  }
  return files;
}

}  // namespace

Library open_runtime() {
  return {rocm_files("libamdhip64", {7, 6, 5}), "install ROCm 5, 6 or 7, or set ROCM_PATH to it"};
}

gpu::Compiler open_hiprtc(const Library& runtime) {
  const bool inside = runtime.find<void*>("hiprtcVersion") != nullptr;
  const int major = runtime.file().back() - '0';
  return {inside ? runtime : Library(rocm_files("libhiprtc", {major}), "install ROCm's hiprtc"),
          {.name = "hiprtc",
           .outputs = {"Code"},
           .target_flags = {"--gpu-architecture", "--offload-arch"},
           .flags = {"-O3", "-std=c++17"}}};
}

void Runtime::check(int result, const char* doing) const {
  if (result != success) throw Failed(fmt::format("{}: {}", doing, hipGetErrorName(result)));
}

/// Only hipDeviceProp_t has the target, at an offset that depends on the version. Whatever the
/// layout, it is the one text after the device's name that starts with "gfx".
std::string Runtime::target_of(int device) const {
  // ROCm 6 changed the struct, and gave the call that fills the new one another name.
  auto get_properties = library.find<int (*)(void*, int)>("hipGetDevicePropertiesR0600");
  if (get_properties == nullptr)
    get_properties = library.require<decltype(get_properties)>("hipGetDeviceProperties");
  constexpr size_t name_bytes = 256;
  std::string properties(16384, '\0');
  check(get_properties(properties.data(), device), "asking for the device's target");
  const size_t at = properties.find("gfx", name_bytes);
  if (at == std::string::npos) throw Unavailable(library.file() + " names no AMD target");
  return properties.substr(at, properties.find('\0', at) - at);
}

}  // namespace assay::hip
