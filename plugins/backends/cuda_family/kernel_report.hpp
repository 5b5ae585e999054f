// Telling `assay explain` about a kernel, with or without a device.
#pragma once

#include <optional>
#include <string>

#include <assay/plugin.hpp>

#include "compiler.hpp"
#include "occupancy/resources.hpp"

namespace assay::gpu {

/// Compiles the source, and keeps its code in the report. It needs no driver.
class KernelReport {
 public:
  KernelReport(const Compiler& compiler, const assay_source& source, const std::string& target);

  /// Adds the kernel's resources, with its occupancy in that launch.
  void add(const assay_launch& shape) const;

 private:
  std::optional<KernelResources> resources_;
};

/// Offers the offline twin of the backend `name`, for the known targets that start with `prefix`.
void add_offline_backend(Plugin& plugin, const char* name, const char* prefix);

// Each plugin defines these two.

/// It opens no driver.
const Compiler& offline_compiler();
/// Keeps the code and its assembly in files that start with `stem`. Nothing if the compiler did not
/// state the entry's resources.
std::optional<KernelResources> inspect_code(const Compilation& compiled, const std::string& stem);

}  // namespace assay::gpu
