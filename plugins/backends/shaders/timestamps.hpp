// A timer from a device's timestamp queries, which it holds against the host's clock.
#pragma once

#include <array>
#include <span>

#include <assay/backend.hpp>

namespace assay::shaders {

class Timestamps {
 public:
  static constexpr const char* help =
      "the device's clock, from before the first command to after the last";

  Timestamps(const Timestamps&) = delete;
  Timestamps& operator=(const Timestamps&) = delete;
  virtual ~Timestamps() = default;

  /// Throws Unsupported if the device's clock disagrees with the host's.
  void time(const Spans& spans, std::span<double> times_ns);

 protected:
  /// The clock wraps around after `valid_bits`.
  explicit Timestamps(double period_ns, uint32_t valid_bits = 64)
      : period_ns_(period_ns), valid_bits_(valid_bits) {}

  /// Waits for all that is enqueued.
  virtual void finish() = 0;
  /// Enqueues the first query.
  virtual void begin_span() = 0;
  /// Enqueues the second, waits for it, and returns the ticks of both.
  virtual std::array<uint64_t, 2> end_span() = 0;

 private:
  void check_rate();
  double between_ns(uint64_t from_ticks, uint64_t to_ticks) const;

  double period_ns_;
  uint32_t valid_bits_;
  bool is_rate_checked_ = false;
};

}  // namespace assay::shaders
