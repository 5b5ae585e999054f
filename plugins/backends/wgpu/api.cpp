#include "api.hpp"

#include <vector>

#include <fmt/core.h>

#include "common/files.hpp"
#include "common/library_paths.hpp"

namespace assay::wgpu {
namespace {

// The library has one soname for all versions, whose structs differ.
constexpr uint32_t oldest_version = 27U << 24U | 4U << 8U;
constexpr uint32_t too_new_version = 28U << 24U;
constexpr const char* remedy =
    "install wgpu-native 27 (27.0.4 or later), or name its file in ASSAY_WGPU_LIBRARY";

std::vector<std::string> library_files() {
  if (const auto chosen = environment("ASSAY_WGPU_LIBRARY")) return {*chosen};
  const std::string soname = "libwgpu_native.so";
  return {beside_plugin_folder(soname), soname};
}

/// Older versions lack the timestamp period, and 28 renamed push constants.
bool has_functions_of_27(const Library& library) {
  return library.find<void*>("wgpuQueueGetTimestampPeriod") != nullptr &&
         library.find<void*>("wgpuComputePassEncoderSetPushConstants") != nullptr &&
         library.find<void*>("wgpuGetInstanceCapabilities") != nullptr;
}

}  // namespace

std::string version_text(uint32_t version) {
  if (version == 0) return "27 (unversioned build)";
  return fmt::format("{}.{}.{}.{}", version >> 24U, version >> 16U & 0xffU, version >> 8U & 0xffU,
                     version & 0xffU);
}

Library open_library() {
  Library library(library_files(), remedy);
  const uint32_t version = library.require<decltype(&wgpuGetVersion)>("wgpuGetVersion")();
  if (version == 0) {  // It was built without WGPU_NATIVE_VERSION, as a plain `cargo build` is.
    if (has_functions_of_27(library)) return library;
    throw Unavailable(fmt::format("{} states no version, and lacks functions of 27.0.4; {}",
                                  library.file(), remedy));
  }
  if (version < oldest_version || version >= too_new_version) {
    throw Unavailable(fmt::format("{} is version {}, whose ABI this plugin was not built for; {}",
                                  library.file(), version_text(version), remedy));
  }
  return library;
}

const Api& api() {
  static const Api opened;
  return opened;
}

}  // namespace assay::wgpu
