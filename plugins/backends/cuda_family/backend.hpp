// The backend that CUDA and HIP share.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <assay/backend.hpp>

#include "trace.hpp"

namespace assay::gpu {

struct CountRequest {
  uint32_t device;
  const std::vector<std::string>& names;
  const Spans& spans;
  /// Times a span now, which must be before counting starts. None if no exact timer can.
  std::function<std::optional<double>()> time_ns;
};

struct Counting {
  std::vector<Field> usual;
  Value (*count)(const CountRequest& request) = nullptr;
};

/// What only one vendor has.
struct VendorFeatures {
  std::vector<Field> facts{};
  Tracer& (*tracer)() = nullptr;
  Counting counting{};
};

/// Offers it over this plugin's `driver()`. Its name is also that of the language it compiles.
void add_backend(Plugin& plugin, const char* name, const char* help,
                 const VendorFeatures& features = {});

}  // namespace assay::gpu
