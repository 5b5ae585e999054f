// The half of CUPTI's profiler that needs no card: it knows each chip's metrics, schedules them
// into passes, and computes them from raw counts.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <cupti_profiler_host.h>

#include "cupti.hpp"
#include "usual_counters.hpp"

/// One of the profiler's parameter structs, empty but for its size.
#define ASSAY_CUPTI_PARAMS(Type) ::assay::cuda::sized<Type>(Type##_STRUCT_SIZE)

namespace assay::cuda {

template <class Params>
Params sized(size_t bytes) {
  Params params{};
  params.structSize = bytes;
  return params;
}

using Image = std::vector<uint8_t>;

/// CUPTI, with the libraries of its profiler opened from its own folder, which the loader may not
/// know.
const Library& cupti_with_profiler();

class MetricSet {
 public:
  /// `availability` says which counters this process may use. Without it, all of the chip's are.
  MetricSet(std::string chip, Image availability);

  /// False if the chip has no such metric.
  bool add(const std::string& name);
  /// Adds a counter's metrics, as this chip spells them. None if the chip lacks them.
  std::optional<Formula> add_counter(const std::string& name);

  const Words& names() const { return names_; }
  std::vector<const char*> c_names() const;
  Image schedule() const;
  /// The first range's, in the order of `names`.
  std::vector<double> evaluate(const Image& counts) const;

 private:
  static void release(CUpti_Profiler_Host_Object* host);
  void restart();
  CUptiResult try_to_add(const std::string& name) const;

  std::string chip_;
  Image availability_;
  std::unique_ptr<CUpti_Profiler_Host_Object, decltype(&release)> host_{nullptr, release};
  Words names_;
};

}  // namespace assay::cuda
