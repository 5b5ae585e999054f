#include "host/results/readings.hpp"

#include <gmock/gmock.h>

#include "common/text.hpp"
#include "host/measure/pacing.hpp"
#include "host/monitor/top_view.hpp"
#include "tests/support/printing.hpp"

namespace assay::host {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

/// From 10 s on, of operations that take 1 ms, do 2e9 FLOP, and fill `busy` of the time.
Round round_lasting(Duration length, double busy = 1) {
  Round round;
  round.samples_ns = {1e6};
  round.work = Work{.flops = 2'000'000'000, .arithmetic = "f32"};
  round.timed = {10s, 10s + length, static_cast<uint64_t>(busy * to_ns(length) / 1e6)};
  return round;
}

/// Each 100 ms from 9 s to 14 s, at 200 W and a degree more each time, with an ECC error at 13 s.
std::vector<Reading> steady_readings() {
  std::vector<Reading> readings;
  for (int tenth = 90; tenth <= 140; ++tenth) {
    readings.push_back({"d:0", tenth * 100ms,
                        Value::Map{{"temperature_c", tenth - 50},
                                   {"power_w", 200},
                                   {"energy_j", 5000 + 20.0 * tenth},
                                   {"ecc_corrected", tenth < 130 ? 4 : 5}}});
  }
  return readings;
}

TEST(Readings, AreSummedUpOverTheTimedSpanAlone) {
  Round round = round_lasting(2s);
  add_readings(round, steady_readings());
  EXPECT_EQ(round.sensors["samples"], 21);
  EXPECT_EQ(round.sensors["temperature_c"],
            Value(Value::Map{{"min", 50.0}, {"mean", 60.0}, {"max", 70.0}}));
  EXPECT_EQ(round.sensors["energy_j"], 400.0);
  EXPECT_EQ(round.sensors["ecc_corrected"], 1);
  EXPECT_FALSE(round.sensors.has("fan_rpm"));
  EXPECT_DOUBLE_EQ(round.metrics["joules_per_op"].real(), 0.2);
  EXPECT_DOUBLE_EQ(round.metrics["gflops_per_watt"].real(), 10);
  EXPECT_EQ(round.series["temperature_c"].list().size(), 21U);
}

TEST(Readings, OfAPluginsOwnCountersAddUpOverRounds) {
  const auto summary = [](const Value& first, const Value& last) {
    std::vector<Reading> readings;
    for (const Value& count : {first, last}) {
      readings.push_back({.device = "d:0",
                          .at = 11s,
                          .values = Value::Map{{"moved", count}},
                          .units = Value::Map{{"moved", "MB"}},
                          .counters = {"moved"}});
    }
    Round round = round_lasting(2s);
    add_readings(round, readings);
    return round.sensors;
  };
  const Value merged = merge_sensors(summary(0.25, 1), summary(4, 6));
  EXPECT_EQ(merged["moved"], 2.75);
  EXPECT_EQ(merged["units"], Value(Value::Map{{"moved", "MB"}}));
}

TEST(Readings, GiveNoEnergyForAShortSpanAndNoneForOperationsThatFillLittleOfIt) {
  Round brief = round_lasting(900ms);
  add_readings(brief, steady_readings());
  EXPECT_FALSE(brief.sensors.has("energy_j") || brief.metrics.has("joules_per_op"));
  Round sparse = round_lasting(2s, 0.5);
  add_readings(sparse, steady_readings());
  EXPECT_EQ(sparse.sensors["energy_j"], 400.0);
  EXPECT_TRUE(sparse.metrics.is_null());
}

TEST(Readings, GiveNoEnergyIfTheyStopEarlyOrTheCounterFalls) {
  Round longer = round_lasting(9s);
  add_readings(longer, steady_readings());
  EXPECT_FALSE(longer.sensors.has("energy_j"));
  auto readings = steady_readings();
  readings[20].values.set("energy_j", 0);
  Round reset = round_lasting(2s);
  add_readings(reset, readings);
  EXPECT_FALSE(reset.sensors.has("energy_j"));
}

TEST(Readings, FromBesideASpanStandInOnlyForWhatMovesSlowly) {
  Round round = round_lasting(1ms);
  add_readings(round, {{.device = "d:0",
                        .at = 10'020ms,
                        .values = Value::Map{{"temperature_c", 61}, {"power_w", 30}},
                        .warnings = {"slow governor"}}});
  EXPECT_THAT(keys_of(round.sensors), ElementsAre("samples", "temperature_c"));
  EXPECT_EQ(round.sensors["samples"], 0);
  EXPECT_THAT(round.warnings, ElementsAre("slow governor"));
  Round unwatched = round_lasting(1s);
  add_readings(unwatched, {});
  EXPECT_TRUE(unwatched.sensors.is_null());
}

TEST(Readings, OfSeveralRoundsAreWeighedByTheirSamples) {
  Round one = round_lasting(2s);
  Round other = round_lasting(600ms);
  add_readings(one, steady_readings());
  add_readings(other, steady_readings());
  const Value merged = merge_sensors(one.sensors, other.sensors);
  EXPECT_EQ(merged["samples"], 28);
  EXPECT_DOUBLE_EQ(merged["temperature_c"]["mean"].real(), (21 * 60 + 7 * 53) / 28.0);
  EXPECT_EQ(merged["ecc_corrected"], 2);
  EXPECT_FALSE(merged.has("energy_j"));
  EXPECT_EQ(merge_sensors(one.sensors, one.sensors)["energy_j"], 800.0);
}

TEST(Trace, OfAnyLengthKeepsItsMeansInABoundedNumberOfPoints) {
  Trace trace(1s, 4);
  for (int second = 0; second < 16; ++second) trace.add(second * 1s, "x", second);
  trace.add(15s, "y", 4, 1);
  trace.add(14s, "y", 0, 3);
  EXPECT_THAT(trace.column("x"), ElementsAre(1.5, 5.5, 9.5, 13.5));
  EXPECT_EQ(trace.series()["time_s"], Value(Value::List{2.0, 6.0, 10.0, 14.0}));
  EXPECT_EQ(trace.series()["y"], Value(Value::List{{}, {}, {}, 1.0}));
}

TEST(Pacer, HoldsTheShareWhateverTheOperationsAndThePausesTake) {
  for (const double intensity : {0.0, 0.05, 0.5, 0.9}) {
    for (const Duration operation : {Duration(1ms), Duration(700ms)}) {
      Pacer pacer;
      Duration elapsed{};
      Duration busy{};
      for (Duration next_check = 4s; elapsed < 200s;) {
        const Duration rest = pacer.rest(intensity, 100ms);
        const bool checks = elapsed >= next_check;
        const Duration worked = checks || rest.count() > 0 ? Duration{} : operation;
        const Duration took = checks ? 100ms : worked + rest + 50us;
        if (checks) next_check += 4s;
        pacer.note(took, worked, intensity);
        elapsed += took;
        busy += worked;
      }
      EXPECT_NEAR(to_ns(busy) / to_ns(elapsed), intensity, 0.01);
    }
  }
}

std::string text_of(const Line& line) {
  std::string text;
  for (const TextSpan& span : line) text += span.text;
  return text;
}

View view_of(size_t devices) {
  View view{Profile{}};
  view.profile.workload = "w";
  for (size_t index = 0; index < devices; ++index) {
    DeviceView& device = view.devices.emplace_back(
        DeviceView{"card:" + std::to_string(index), "\u6e2c\u5b9a\033[2J" + std::string(90, 'x')});
    for (const int degrees : {0, 50, 100}) {
      device.latest.values =
          Value::Map{{"temperature_c", degrees}, {"power_w", 300}, {"fan_rpm", 900}};
      device.remember();
    }
  }
  return view;
}

TEST(View, FitsAnyScreenWithAnyNumberOfDevices) {
  for (const size_t devices : {0U, 1U, 9U, 40U}) {
    View view = view_of(devices);
    view.selected = devices - std::min<size_t>(devices, 1);
    for (const Canvas canvas :
         {Canvas{80, 24, true}, {200, 60, false}, {20, 5, true}, {1, 1, true}}) {
      const auto lines = draw(view, canvas);
      ASSERT_EQ(lines.size(), canvas.rows);
      std::string all;
      for (const Line& line : lines) {
        EXPECT_LE(text_width(text_of(line)), canvas.columns);
        all += text_of(line);
      }
      EXPECT_EQ(all.find('\033'), std::string::npos);
      if (devices == 0 || canvas.columns < 80) continue;
      EXPECT_THAT(all, HasSubstr("> card:" + std::to_string(devices - 1)));
      EXPECT_THAT(all, HasSubstr("q quit"));
    }
  }
}

TEST(View, ShowsThrottlingMemoryErrorsAndWarnings) {
  View view = view_of(1);
  Reading& latest = view.devices.front().latest;
  latest.values.set("ecc_uncorrected", 1);
  latest.throttle = {"thermal"};
  latest.warnings = {"a fan has stopped"};
  std::string all;
  for (const Line& line : draw(view, {80, 24, false})) all += text_of(line);
  EXPECT_THAT(all, HasSubstr("throttled: thermal  ECC errors"));
  EXPECT_THAT(all, HasSubstr("card:0: a fan has stopped"));
}

TEST(View, ShowsAPluginsOwnReadingsWithTheirUnitsAsText) {
  View view = view_of(1);
  DeviceView& device = view.devices.front();
  device.latest.units = Value::Map{{"tile_supply_voltage", "V"}, {"odd\033[2J", "\033[2J"}};
  for (const double volts : {0.1, 0.85}) {
    device.latest.values = Value::Map{{"tile_supply_voltage", volts}, {"odd\033[2J", 3}};
    device.remember();
  }
  std::string all;
  for (const Line& line : draw(view, {80, 7, false})) all += text_of(line) + "\n";
  EXPECT_THAT(all, testing::ContainsRegex("tile_supply_voltage +0.850 V +_#\n"));
  EXPECT_THAT(all, HasSubstr("3 \\x1b[2J"));
  EXPECT_EQ(all.find('\033'), std::string::npos);
}

TEST(View, DoesNotTakeAPluginsReadingForTheLoadsRate) {
  View view = view_of(1);
  Reading& latest = view.devices.front().latest;
  latest.units = Value::Map{{"gbps", "Gb/s"}};
  latest.values = Value::Map{{"gbps", 400}};
  std::string all;
  for (const Line& line : draw(view, {80, 7, false})) all += text_of(line) + "\n";
  EXPECT_THAT(all, testing::ContainsRegex("gbps +400 Gb/s"));
  EXPECT_THAT(all, testing::Not(HasSubstr("memory rate")));
}

TEST(Reading, GuardsADeviceIfAnyOfItsCountersCanFailACase) {
  Reading reading{.device = "card:0", .values = Value::Map{{"link_uncorrected", 0}, {"stalls", 0}}};
  reading.counters = {"stalls"};
  EXPECT_FALSE(reading.counts_fatal_errors());
  reading.counters = {"stalls", "link_uncorrected"};
  EXPECT_TRUE(reading.counts_fatal_errors());
}

TEST(View, ShowsNineDevicesOnASmallScreenAndGraphsTheSelectedOne) {
  const auto lines = draw(view_of(9), {80, 24, false});
  EXPECT_THAT(text_of(lines.at(3)), testing::ContainsRegex("temperature +100 C +_-#$"));
  EXPECT_EQ(
      std::ranges::count_if(
          lines, [](const Line& line) { return text_of(line).find("card:") != std::string::npos; }),
      9);
}

}  // namespace
}  // namespace assay::host
