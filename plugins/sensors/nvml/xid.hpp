// The critical errors that NVIDIA's driver reports of one GPU, which it calls Xids.
#pragma once

#include <map>

#include "api.hpp"
#include "polling/polled_sensors.hpp"

namespace assay::sensors {

class XidLog {
 public:
  /// Listens from now on. With an `instance`, it ignores the errors of the card's other ones.
  XidLog(const nvml::Api& api, nvml::Device card, std::optional<uint32_t> instance);
  XidLog(const XidLog&) = delete;
  XidLog& operator=(const XidLog&) = delete;
  ~XidLog();

  /// Never waits. It gives no count if the driver sends no events.
  void read(TimePoint now, Readings& readings);

 private:
  void note(uint64_t code, TimePoint now);

  const nvml::Api& api_;
  nvml::Device card_;
  std::optional<uint32_t> instance_;
  nvml::EventSet events_ = nullptr;
  bool listens_ = false;
  uint64_t count_ = 0;
  std::map<uint64_t, TimePoint> last_seen_;  ///< By code.
};

}  // namespace assay::sensors
