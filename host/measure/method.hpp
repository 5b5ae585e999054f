// How a case is measured: the `warmup` and `measure` of a suite, with every default filled in.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "host/system/clock.hpp"
#include "host/system/record.hpp"

namespace assay::host {

/// The most samples that one round keeps.
inline constexpr uint64_t most_samples = 1'000'000;

struct Warmup {
  bool automatic = true;  ///< Until times stop falling; the next two are not read.
  uint64_t iterations = 10;
  Duration min_time = std::chrono::milliseconds(100);
  bool discard = true;

  ASSAY_FIELDS(automatic, iterations, min_time, discard)
};

enum class Strategy { fixed, stable, precise };
constexpr std::array<std::string_view, 3> names_of(Strategy /*type*/) {
  return {"fixed", "stable", "precise"};
}

struct StopRule {
  Strategy strategy = Strategy::precise;
  uint64_t iterations = 100;  ///< For fixed.
  uint64_t window = 3;        ///< For stable, as are the next two.
  double threshold = 0.05;
  uint64_t max_iterations = 100;
  double precision = 0.01;  ///< For precise, as is the next.
  uint64_t first_look = 6;  ///< How many samples it takes before it looks at their spread.
  Duration min_time{};
  Duration max_time = std::chrono::seconds(60);
  std::optional<double>
      hopeless_ns{};  ///< If the first few samples are all above it, they are enough.

  static StopRule defaults(Strategy strategy) {
    if (strategy != Strategy::precise) return {.strategy = strategy};
    return {.min_time = std::chrono::milliseconds(50), .max_time = std::chrono::seconds(2)};
  }

  ASSAY_FIELDS(strategy, iterations, window, threshold, max_iterations, precision, first_look,
               min_time, max_time, hopeless_ns)
};

enum class Cache { warm, cold };
constexpr std::array<std::string_view, 2> names_of(Cache /*type*/) { return {"warm", "cold"}; }

struct Method {
  Warmup warmup;
  StopRule stop = StopRule::defaults(Strategy::precise);
  std::optional<Cache> cache;  ///< Each of these three is automatic if it is not set.
  std::optional<std::string> timer;
  std::optional<uint64_t> batch;
  bool sync_after_op = true;

  ASSAY_FIELDS(warmup, stop, cache, timer, batch, sync_after_op)
};

/// The host's own timer, which every backend has.
inline constexpr const char* wall_timer = "wall";

}  // namespace assay::host
