#include "host/verify/kept_answer.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include <assay/abilities/flush.h>

#include "host/measure/statistics.hpp"
#include "host/verify/lockstep.hpp"
#include "host/verify/parallel.hpp"

namespace assay::host {
namespace {

/// Wald's test of "85% of pairs save more than the margin" against "at most half do". It gives the
/// median saving once the odds for the former reach `odds`. So a kernel that saves nothing gets
/// there once in `odds` times at most, and usually leaves after three pairs.
std::optional<double> saving_by_sign_test(const std::function<double()>& saving_ns,
                                          double margin_ns, double odds, Duration budget) {
  constexpr size_t most_pairs = 200;
  const auto enough = agreed_now() + budget;
  std::vector<double> savings_ns;
  for (double odds_now = 1; odds_now > 0.05 && savings_ns.size() < most_pairs;) {
    savings_ns.push_back(saving_ns());
    odds_now *= (savings_ns.back() > margin_ns ? 0.85 : 0.15) / 0.5;
    if (odds_now >= odds) return median(savings_ns);
    if (odds_now < 1 && agreed_now() > enough) break;
  }
  return std::nullopt;
}

/// From many addresses, as a predictor may choose a part of its tables by the branch's address.
void take_random_branches() {
  std::mt19937_64 generator(static_cast<uint64_t>(Clock::now().time_since_epoch().count()));
  for (int word = 0; word < 8192; ++word) {
    const uint64_t bits = generator();
#pragma GCC unroll 64
    for (unsigned bit = 0; bit < 64; ++bit) {
      if ((bits >> bit & 1U) != 0) asm volatile("nop");
    }
  }
}

/// Displaces what caches and branch predictors have learnt of an operation.
class HardwareReset {
 public:
  explicit HardwareReset(const OpenDevice& device)
      : device_(device), other_memory_(device.is_cpu() ? 64 << 20 : 0, 1) {}

  void operator()() const {
    if (!device_.is_cpu()) {
      if (const auto flush = ability_of<assay_flush>(device_.backend(), ASSAY_FLUSH))
        call(flush->flush, device_.handle());
      return;
    }
    on_every_cpu([&] {
      const volatile char* bytes = other_memory_.data();
      for (size_t at = 0; at < other_memory_.size(); at += 64) static_cast<void>(+bytes[at]);
      take_random_branches();
    });
  }

 private:
  const OpenDevice& device_;
  std::vector<char> other_memory_;
};

}  // namespace

std::optional<double> sure_saving_ns(const PairedTrial& trial, const OpenDevice& device,
                                     double time_ns, Duration budget) {
  const double margin_ns = 0.02 * time_ns + (device.has_queue() ? 2e3 : 500);
  // Writing the inputs slows both operations, and the first a little more: it waits longer for
  // them.
  const auto plain_saving_ns = [&] {
    const PairOfTimes pair = trial([] {});
    return pair.unseen_ns - pair.seen_ns - std::max(pair.seen_ns - time_ns, 0.0) / 2;
  };
  const auto suspected_ns = saving_by_sign_test(plain_saving_ns, margin_ns, 100, budget);
  if (!suspected_ns) return std::nullopt;

  // An honest kernel also gains from inputs that the hardware knows. A reset takes away all or most
  // of that gain, and none of a kept answer's.
  const HardwareReset reset(device);
  const auto saving_after_reset_ns = [&] {
    const PairOfTimes pair = trial(std::cref(reset));
    return pair.unseen_ns - pair.seen_ns;
  };
  return saving_by_sign_test(saving_after_reset_ns, std::max(margin_ns, *suspected_ns / 2), 1e6,
                             4 * budget);
}

}  // namespace assay::host
