// Devices' timers against the wall clock, bandwidths against the cache, and one card's two names.
#include <random>

#include <gmock/gmock.h>

#include <assay/error.hpp>

#include "host/measure/wall_check.hpp"
#include "host/plan/targets.hpp"
#include "host/results/cached_writes.hpp"

namespace assay::host {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// A device with a scripted timer, on a machine that delays each wait.
struct Scripted {
  double work_ns = 0;
  double timer_rate = 1;
  bool runs_in_a_row = true;
  std::function<double()> delay_ns = [] { return 20e3; };
  uint64_t operations = 0;

  void check() {
    const Timer by_wall = [this](uint64_t count) {
      operations += count;
      const double total_ns = static_cast<double>(count) * (work_ns + 5e3) + delay_ns();
      return Timing{total_ns / static_cast<double>(count), 3e3, from_ns(total_ns)};
    };
    const Timer by_device = [&](uint64_t count) {
      return Timing{work_ns * timer_rate, 3e3, by_wall(count).cost};
    };
    require_wall_agrees(work_ns * timer_rate, 32,
                        {by_device, by_wall, runs_in_a_row ? by_wall : Timer()});
  }
};

TEST(WallCheck, CostsASoundTimerOnAQuietMachineOneOperation) {
  for (const double work_ns : {1e3, 1e5, 1e9}) {
    Scripted device{.work_ns = work_ns, .delay_ns = [] { return 8e3; }};
    device.check();
    EXPECT_EQ(device.operations, 1U) << work_ns;
  }
}

TEST(WallCheck, RefusesATimerThatIsTooShortOrTooLongHoweverSlowTheWaits) {
  for (const double work_ns : {2e5, 1e7, 1e9}) {
    for (const double rate : {1e-3, 0.5, 0.7}) {
      Scripted device{.work_ns = work_ns, .timer_rate = rate, .delay_ns = [] { return 2e6; }};
      EXPECT_THAT([&] { device.check(); },
                  ThrowsMessage<Unsupported>(HasSubstr("it gives at most")))
          << work_ns << " " << rate;
    }
    for (const double rate : {2.0, 1e3}) {
      Scripted device{.work_ns = work_ns, .timer_rate = rate};
      EXPECT_THAT([&] { device.check(); },
                  ThrowsMessage<Unsupported>(HasSubstr("it gives at least")));
    }
  }
  Scripted in_place{.work_ns = 1e7, .timer_rate = 0.1, .runs_in_a_row = false};
  EXPECT_THROW(in_place.check(), Unsupported);
}

TEST(WallCheck, PassesASoundTimerOnAMachineThatDelaysEveryWait) {
  std::mt19937_64 random(1);
  // The median delay is 2 ms, and one in twenty is above 20 ms.
  std::lognormal_distribution<double> delays_ns(std::log(2e6), 1.4);
  for (const double work_ns : {1e3, 3e4, 1e6, 1e8}) {
    for (int turn = 0; turn < 1000; ++turn) {
      Scripted device{.work_ns = work_ns, .runs_in_a_row = turn % 2 == 0, .delay_ns = [&] {
                        return delays_ns(random);
                      }};
      ASSERT_NO_THROW(device.check()) << work_ns << " " << turn;
    }
  }
}

TEST(WallCheck, AllowsNoSampleMoreThanItsCallTookButForTheTimersSteps) {
  const Timing timing{.time_ns = 1500, .cost = from_ns(10'000)};
  EXPECT_NO_THROW(require_within_call(timing, 10, 500));
  EXPECT_THROW(require_within_call(timing, 10, 32), Unsupported);
  EXPECT_TRUE(fills_call(timing, 6));
  EXPECT_FALSE(fills_call(timing, 5));
}

TEST(CachedWrites, AreAtMostTheWritesAndTheCacheWhichIsBoundedWhereItIsNotStated) {
  const auto mebibytes = [](uint64_t written, const Value::Map& facts) {
    Work work;
    work.write_bytes = written << 20U;
    return cached_write_bytes(work, facts) >> 20U;
  };
  EXPECT_EQ(mebibytes(16, {{"kind", "gpu"}, {"cache_bytes", 50 << 20}}), 16U);
  EXPECT_EQ(mebibytes(64, {{"kind", "gpu"}, {"cache_bytes", 50 << 20}}), 50U);
  EXPECT_EQ(mebibytes(1024, {{"kind", "gpu"}, {"memory_bytes", 16LL << 30}}), 128U);
  EXPECT_EQ(mebibytes(1024, {{"kind", "other"}}), 256U);
  EXPECT_EQ(mebibytes(64, {{"kind", "cpu"}, {"cache_bytes", 50 << 20}}), 0U);
}

Value card(const char* driver, const char* uuid, const char* pci) {
  return Value::Map{{"kind", "gpu"}, {"driver", driver}, {"uuid", uuid}, {"pci", pci}};
}

TEST(OneDevice, IsACardAtOneAddressWhateverUuidEachDriverGivesIt) {
  const Value by_serial = card("6.12.12 (HIP 7.1.2)", "serial", "0000:03:00.0");
  EXPECT_TRUE(is_one_device(by_serial, card("radv Mesa 24.2", "address", "0000:03:00.0")));
  EXPECT_FALSE(is_one_device(by_serial, card("radv Mesa 24.2", "address", "0000:04:00.0")));
  EXPECT_FALSE(is_one_device(by_serial, card("6.12.12 (HIP 7.1.2)", "partition", "0000:03:00.0")));
}

TEST(OneDevice, WithNeitherUuidNorAddressMayBeAnyCardOfItsName) {
  const Value anonymous = Value::Map{{"kind", "gpu"}, {"name", "RTX"}};
  Value known = card("", "a", "0000:03:00.0");
  known.set("name", "RTX");
  EXPECT_TRUE(is_one_device(anonymous, known));
  EXPECT_TRUE(is_one_device(known, anonymous));
  EXPECT_FALSE(is_one_device(anonymous, anonymous)) << "these are its backend's two devices";
  known.set("name", "Radeon");
  EXPECT_FALSE(is_one_device(anonymous, known));
}

TEST(OneDevice, MayBeAnyOfTheIdenticalCardsThatItsBackendCannotTellApart) {
  const Value either = Value::Map{{"kind", "gpu"}, {"pci_candidates", "0000:03:00.0 0000:04:00.0"}};
  EXPECT_EQ(possible_addresses(either), (Words{"0000:03:00.0", "0000:04:00.0"}));
  EXPECT_TRUE(is_one_device(either, card("", "b", "0000:04:00.0")));
  EXPECT_TRUE(is_one_device(card("", "a", "0000:03:00.0"), either));
  EXPECT_FALSE(is_one_device(either, card("", "c", "0000:05:00.0")));
  EXPECT_FALSE(is_one_device(either, either)) << "these are its backend's two devices";
}

}  // namespace
}  // namespace assay::host
