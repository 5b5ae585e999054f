// CUPTI, opened on first use. A process has room for one tool that uses it.
#pragma once

#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <fmt/core.h>

#include <assay/library.hpp>

#include "driver_age.hpp"
#include "toolkit.hpp"

namespace assay::cuda {

struct Cupti {
  /// One for a newer CUDA than the driver's would not start.
  static Library open() {
    std::vector<std::string> sonames{"libcupti.so.13", "libcupti.so.12"};
    if (driver_major() == 12) sonames.erase(sonames.begin());
    return {toolkit_files(sonames), "install the CUDA Toolkit's CUPTI, or set CUDA_HOME to it"};
  }

  Library library = open();
  ASSAY_IMPORT(library, cuptiGetResultString);
  ASSAY_IMPORT(library, cuptiSubscribe);
};

inline const Cupti& cupti() {
  static const Cupti opened;
  return opened;
}

/// Throws Unavailable, with the mend where one is known.
inline void check_cupti(CUptiResult result, const char* doing) {
  if (result == CUPTI_SUCCESS) return;
  const char* name = nullptr;
  cupti().cuptiGetResultString(result, &name);
  const auto refuse = [&](const char* mend) {
    throw Unavailable(
        fmt::format("CUPTI, {}: {}{}", doing, name != nullptr ? name : "an unknown error", mend));
  };
  switch (result) {
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
      return refuse("; another tool, such as ncu, nsys or cuda-gdb, has it");
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      return refuse(
          "; run as root (in a container, with CAP_SYS_ADMIN), or load the nvidia module with "
          "NVreg_RestrictProfilingToAdminUsers=0");
    case CUPTI_ERROR_HARDWARE_BUSY: return refuse("; another profiler, or DCGM, has the counters");
    case CUPTI_ERROR_NOT_INITIALIZED:
    case CUPTI_ERROR_INVALID_DEVICE:
      return refuse("; install a CUPTI that suits the driver and the card");
    default: return refuse("");
  }
}

/// Subscribing, though to no callback, is how a tool learns of another and keeps later ones out.
inline void claim_cupti() {
  static const CUptiResult claimed = [] {
    CUpti_SubscriberHandle subscriber = nullptr;
    const auto ignore = [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {};
    return cupti().cuptiSubscribe(&subscriber, ignore, nullptr);
  }();
  check_cupti(claimed, "starting");
}

}  // namespace assay::cuda
