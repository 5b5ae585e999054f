// A loaded entry point, and the checks that come before each launch of it.
#pragma once

#include <array>
#include <optional>

#include "driver.hpp"
#include "kernel_report.hpp"

namespace assay::gpu {

class LoadedKernel : public Kernel {
 public:
  /// Loads the code now, not at its first launch: loading waits for the device, so behind the
  /// blocking kernel it would never end.
  LoadedKernel(const assay_source& source, const Properties& device);

  void launch(const assay_launch& shape, void** arguments, void* stream);

 private:
  void check_limits(const assay_launch& shape) const;

  const Properties& device_;
  Function function_;
  uint32_t allowed_shared_bytes_ = 0;
  std::optional<KernelReport> report_;  ///< Only for `assay explain`, which times nothing then.
};

/// One of the backend's own kernels, whose source suits both languages.
class InternalKernel {
 public:
  InternalKernel(const char* entry, const char* text, const Properties& device)
      : kernel_({sizeof(assay_source), "", entry, text, entry, nullptr, nullptr}, device) {}

  template <class... Arguments>
  void launch(uint64_t blocks, uint64_t threads, void* stream, Arguments... arguments) {
    std::array<void*, sizeof...(arguments)> addresses{&arguments...};
    const assay_launch shape{sizeof shape, {blocks, 1, 1}, {threads, 1, 1}, 0, nullptr};
    kernel_.launch(shape, addresses.data(), stream);
  }

 private:
  LoadedKernel kernel_;
};

}  // namespace assay::gpu
