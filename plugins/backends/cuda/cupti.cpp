#include "cupti.hpp"

#include <fmt/core.h>

#include "toolkit.hpp"

namespace assay::cuda {
namespace {

const char* remedy_for(CUptiResult result) {
  switch (result) {
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
      return "; another tool, such as ncu, nsys or cuda-gdb, has it";
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      return "; run as root (in a container, with CAP_SYS_ADMIN), or load the nvidia module with "
             "NVreg_RestrictProfilingToAdminUsers=0";
    case CUPTI_ERROR_HARDWARE_BUSY: return "; another profiler, or DCGM, has the counters";
    case CUPTI_ERROR_NOT_INITIALIZED:
    case CUPTI_ERROR_INVALID_DEVICE: return "; install a CUPTI that suits the driver and the card";
    default: return "";
  }
}

}  // namespace

Library open_cupti() {
  std::vector<std::string> sonames{"libcupti.so.13", "libcupti.so.12"};
  if (driver_major() == 12) sonames.erase(sonames.begin());  // A newer one would not start.
  return {toolkit_files(sonames), "install the CUDA Toolkit's CUPTI, or set CUDA_HOME to it"};
}

const Cupti& cupti() {
  static const Cupti opened;
  return opened;
}

void check_cupti(CUptiResult result, const char* doing) {
  if (result == CUPTI_SUCCESS) return;
  const char* name = nullptr;
  cupti().cuptiGetResultString(result, &name);
  throw Unavailable(fmt::format("CUPTI, {}: {}{}", doing,
                                name != nullptr ? name : "an unknown error", remedy_for(result)));
}

void claim_cupti() {
  static const CUptiResult claimed = [] {
    CUpti_SubscriberHandle subscriber = nullptr;
    const auto ignore = [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {};
    return cupti().cuptiSubscribe(&subscriber, ignore, nullptr);
  }();
  check_cupti(claimed, "starting");
}

}  // namespace assay::cuda
