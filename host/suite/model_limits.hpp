// An `expect` whose limits depend on the device's model. Until a case is planned, each such
// expectation's metric is written METRIC@GLOB.
#pragma once

#include <optional>
#include <string>

namespace assay::host {

struct ModelMetric {
  std::string metric;
  std::optional<std::string> model{};  ///< A glob of devices' names. None for every device.

  static ModelMetric of(const std::string& written) {
    const size_t at = written.find('@');
    if (at == std::string::npos) return {written};
    return {written.substr(0, at), written.substr(at + 1)};
  }
  std::string text() const { return model ? metric + '@' + *model : metric; }
};

}  // namespace assay::host
