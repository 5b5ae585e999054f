// The critical errors that NVIDIA's driver reports of one GPU, which it calls Xids.
#pragma once

#include <map>

#include "api.hpp"
#include "sensing/readings.hpp"

namespace assay::sensing {

class XidLog {
 public:
  /// Listens from now on. With an `instance`, it passes over the errors of a card's other ones.
  XidLog(const nvml::Api& api, nvml::Device card, std::optional<uint32_t> instance);
  XidLog(const XidLog&) = delete;
  XidLog& operator=(const XidLog&) = delete;
  ~XidLog();

  /// Never waits. It gives no count if the driver sends no events.
  Readings read(Moment now);

 private:
  void note(uint64_t code, Moment now);

  const nvml::Api& api_;
  nvml::Device card_;
  std::optional<uint32_t> instance_;
  nvml::EventSet events_ = nullptr;
  bool listens_ = false;
  uint64_t count_ = 0;
  std::map<uint64_t, Moment> last_seen_;  ///< By code.
};

}  // namespace assay::sensing
