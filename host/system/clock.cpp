#include "host/system/clock.hpp"

#include <algorithm>
#include <array>
#include <ctime>

namespace assay::host {

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  gmtime_r(&now, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &parts)};
}

Duration clock_resolution() {
  static const Duration resolution = [] {
    Duration least = Duration::max();
    for (int attempt = 0; attempt < 32; ++attempt) {
      const auto start = Clock::now();
      auto next = Clock::now();
      while (next == start) next = Clock::now();
      least = std::min(least, next - start);
    }
    return least;
  }();
  return resolution;
}

}  // namespace assay::host
