#include <array>
#include <csignal>

#include <dlfcn.h>
#include <sys/fsuid.h>
#include <sys/wait.h>

#include "machine.hpp"
#include "processor/processor_sensors.hpp"
#include "tests/support/rig.hpp"

namespace assay::test {
namespace {

using namespace std::chrono_literals;
using sensors::Seconds;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Optional;

const std::string hwmon = "sys/class/hwmon/hwmon";
const std::string rapl = "sys/class/powercap/intel-rapl";
std::string cpu(int number) { return "sys/devices/system/cpu/cpu" + std::to_string(number) + "/"; }

/// Four CPUs in two packages, of which the process may use all but the second.
class Processor : public Machine {
 protected:
  Processor() {
    for (int number = 0; number < 4; ++number) {
      put(cpu(number), {{"topology/physical_package_id", std::to_string(number / 2)}});
    }
    put("proc/", {{"self/status", "Name:\tassay\nCpus_allowed:\td\nCpus_allowed_list:\t0,2-7"}});
    spend({});
  }

  void start() { watch<sensors::ProcessorSensors>({{"kind", "cpu"}}); }

  /// Of the 200 ticks of one window, each CPU spends these in processes, and `stolen` are stolen.
  void spend(std::array<int, 4> busy, int stolen = 0) {
    idle_ += 200 - stolen;
    stolen_ += stolen;
    std::string text = "cpu  1 2 3 4 5 6 7 8 0 0\n";
    for (size_t at = 0; at < busy.size(); ++at) {
      busy_[at] += busy[at];
      text += "cpu" + std::to_string(at) + " " + std::to_string(busy_[at]) + " 7 9 " +
              std::to_string(idle_ - busy_[at]) + " 3 0 1 " + std::to_string(stolen_) + " 0 0\n";
    }
    put("proc/", {{"stat", text + "intr 5 0 0\nctxt 12"}});
  }

  Words warnings_after(int windows, std::array<int, 4> busy, int stolen = 0) {
    Words warnings;
    for (int window = 0; window < windows; ++window) {
      spend(busy, stolen);
      warnings = next().warnings;
    }
    return warnings;
  }

  void put_everything() {
    const std::string zones = rapl + ":";
    put(hwmon + "0/", {{"name", "nvme"}, {"temp1_input", "95000"}});
    for (const std::string package : {"1", "2"}) {
      put(hwmon + package + "/", {{"name", "coretemp"},
                                  {"temp1_label", "Package id " + package},
                                  {"temp1_input", "6" + package + "500"},
                                  {"temp2_label", "Core 0"},
                                  {"temp2_input", "70000"}});
      put(zones + package + "/", {{"name", "package-" + package},
                                  {"energy_uj", "1000000"},
                                  {"max_energy_range_uj", "100000000"}});
      put("sys/devices/system/edac/mc/mc" + package + "/", {{"ce_count", "2"}, {"ue_count", "0"}});
    }
    put(hwmon + "3/", {{"name", "asusec"},
                       {"fan1_label", "Chipset"},
                       {"fan1_input", "3000"},
                       {"fan2_label", "CPU_Opt"},
                       {"fan2_input", "1200"},
                       {"fan3_input", "4000"}});
    for (int number = 0; number < 4; ++number) {
      put(cpu(number), {{"cpufreq/scaling_cur_freq", std::to_string(number + 1) + "000000"},
                        {"cpufreq/cpuinfo_max_freq", number == 1 ? "5000000" : "4500000"},
                        {"thermal_throttle/core_throttle_count", "5"},
                        {"thermal_throttle/package_throttle_count", "7"}});
    }
    put("proc/", {{"meminfo", "MemTotal:  4096 kB\nMemFree:  100 kB\nMemAvailable:  3072 kB"}});
  }

  void set_energy(const std::string& first_uj, const std::string& second_uj) {
    put(rapl, {{":1/energy_uj", first_uj}, {":2/energy_uj", second_uj}});
  }

 private:
  std::array<int, 4> busy_{};
  int idle_ = 0;
  int stolen_ = 0;
};

TEST_F(Processor, GivesEveryReadingInItsUnitForTheCpusThatWeMayUse) {
  put_everything();
  for (const char* repeat : {":1:0/", ":3/", "-mmio:0/"}) {
    const char* name = repeat[0] == '-' ? "package-0" : repeat[1] == '1' ? "dram" : "psys";
    put(rapl + repeat, {{"name", name}, {"energy_uj", "0"}});
  }
  start();
  next();
  spend({0, 200, 200, 100});
  set_energy("31000000", "11000000");
  put(rapl, {{":1:0/energy_uj", "7"}, {":3/energy_uj", "7"}, {"-mmio:0/energy_uj", "7"}});
  const sensors::Readings readings = next();
  expect_numbers(readings, {{"temperature_c", 62.5},
                            {"fan_rpm", 1200},
                            {"core_clock_mhz", 3500},
                            {"max_core_clock_mhz", 4500},
                            {"utilisation", 0.5},
                            {"memory_used_bytes", 1 << 20},
                            {"energy_j", 40},
                            {"power_w", 20},
                            {"ecc_corrected", 4},
                            {"ecc_uncorrected", 0}});
  put("sys/devices/system/edac/mc/", {{"mc1/ue_count", "2"}});
  EXPECT_EQ(at_once().numbers["ecc_uncorrected"], 2.0);
  EXPECT_THAT(readings.throttle, Optional(IsEmpty()));
  EXPECT_THAT(readings.warnings, IsEmpty());
}

TEST_F(Processor, LeavesOutWhatIsMissingEmptyOrNonsense) {
  start();
  expect_numbers(next(), {});
  put_everything();
  for (const std::string& text : nonsense) {
    spoil_all(text);
    start();
    next();
    const sensors::Readings readings = next();
    expect_numbers(readings, {});
    EXPECT_FALSE(readings.throttle);
    EXPECT_THAT(readings.warnings, IsEmpty());
  }
}

TEST_F(Processor, DropsAReadingWhoseFileStopsAnswering) {
  put_everything();
  start();
  next();
  spoil_all("");
  expect_numbers(next(), {{"max_core_clock_mhz", 4500}});
}

TEST_F(Processor, PrefersTheDiesTemperatureAndFallsBackOnTheCpusThermalZone) {
  const auto degrees = [&] {
    start();
    return next().numbers["temperature_c"];
  };
  put("sys/class/thermal/thermal_zone", {{"0/type", "acpitz"}, {"0/temp", "90000"}});
  EXPECT_EQ(degrees(), Value());
  put("sys/class/thermal/thermal_zone", {{"1/type", "cpu-thermal"}, {"1/temp", "41000"}});
  EXPECT_EQ(degrees(), 41.0);
  put(hwmon + "0/", {{"name", "cpu_thermal"}, {"temp1_input", "42000"}});
  EXPECT_EQ(degrees(), 42.0);
  put(hwmon + "0/", {{"name", "k10temp"}, {"temp1_label", "Tctl"}, {"temp1_input", "77000"}});
  EXPECT_EQ(degrees(), 77.0);
  put(hwmon + "0/", {{"temp2_label", "Tdie"}, {"temp2_input", "50000"}});
  EXPECT_EQ(degrees(), 50.0);
  put(hwmon + "0/", {{"temp1_input", "0"}, {"temp2_input", "-273000"}});
  EXPECT_EQ(degrees(), 41.0);
}

TEST_F(Processor, CountsEnergyAcrossAWrapAroundButNotAcrossAReset) {
  put_everything();
  put(rapl, {{":2/max_energy_range_uj", "262143328850"}});
  set_energy("90000000", "5000000");
  start();
  next();
  EXPECT_FALSE(next().numbers.has("energy_j")) << "a counter that never moves is no reading";
  set_energy("20000000", "15000000");
  EXPECT_EQ(next().numbers["energy_j"], 40.0);
  set_energy("30000000", "?");
  EXPECT_FALSE(next().numbers.has("energy_j"));
  set_energy("40000000", "35000000");
  const Value numbers = next().numbers;
  EXPECT_EQ(numbers["energy_j"], 80.0);
  EXPECT_EQ(numbers["power_w"], 10.0);
  set_energy("50000000", "1000000");
  EXPECT_FALSE(next().numbers.has("energy_j"));
}

TEST_F(Processor, SaysHowToPermitEnergyWhereOnePackageIsForbidden) {
  static Words said;
  assay_host host{};
  host.log = [](uint32_t level, const char* text) {
    said.push_back((level == ASSAY_LOG_VERBOSE ? "verbose: " : "") + std::string(text));
  };
  put_everything();
  ASSERT_EQ(chmod(root_.path().c_str(), 0755), 0);
  ASSERT_EQ(chmod(root_.path(rapl + ":2/energy_uj").c_str(), 0200), 0);
  detail::host = &host;
  const int user = setfsuid(65534);  // Root may read anything.
  start();
  setfsuid(user);
  detail::host = nullptr;
  next();
  set_energy("2000000", "2000000");
  EXPECT_FALSE(next().numbers.has("energy_j"));
  EXPECT_THAT(said, ElementsAre(testing::ContainsRegex("^verbose: .*sudo chmod a\\+r")));
}

TEST_F(Processor, KeepsEccCountsRisingWhenTheyAreReset) {
  put_everything();
  start();
  next();
  put("sys/devices/system/edac/mc/", {{"mc1/ce_count", "1"}, {"mc2/ce_count", "0"}});
  EXPECT_EQ(next().numbers["ecc_corrected"], 5.0);
}

TEST_F(Processor, IsThrottledOnlyWhileACountRises) {
  put_everything();
  start();
  EXPECT_THAT(next().warnings, IsEmpty());
  put(cpu(2), {{"thermal_throttle/package_throttle_count", "8"}});
  const sensors::Readings readings = next();
  EXPECT_THAT(readings.throttle, Optional(ElementsAre("thermal")));
  EXPECT_THAT(readings.warnings, warns_of("too hot"));
  EXPECT_THAT(next().throttle, Optional(IsEmpty()));
}

TEST_F(Processor, WarnsOfAGovernorOnlyIfItSavesPower) {
  const auto warnings = [&](const char* driver, const char* governor, const char* preference) {
    put(cpu(3) + "cpufreq/", {{"scaling_driver", driver},
                              {"scaling_governor", governor},
                              {"energy_performance_preference", preference}});
    next();
    return next().warnings;
  };
  put(cpu(1), {{"cpufreq/scaling_governor", "powersave"}});
  start();
  EXPECT_THAT(warnings("acpi-cpufreq", "schedutil", ""), IsEmpty());
  EXPECT_THAT(warnings("acpi-cpufreq", "conservative", ""), warns_of("slowly"));
  for (const char* driver : {"acpi-cpufreq", "intel_cpufreq", "amd-pstate"}) {
    EXPECT_THAT(warnings(driver, "powersave", ""), warns_of("at its lowest; run `sudo cpupower"));
  }
  for (const char* driver : {"intel_pstate", "amd-pstate-epp"}) {
    EXPECT_THAT(warnings(driver, "powersave", "balance_performance"), IsEmpty());
    EXPECT_THAT(warnings(driver, "powersave", "balance_power"), warns_of("energy preference"));
    EXPECT_THAT(warnings(driver, "powersave", "255"), warns_of("energy preference"));
    EXPECT_THAT(warnings(driver, "performance", "performance"), IsEmpty());
  }
}

TEST_F(Processor, WarnsOfOthersLastingWorkOnOurCpusAlone) {
  start();
  next();
  EXPECT_THAT(warnings_after(4, {10, 200, 10, 10}), IsEmpty());
  EXPECT_THAT(warnings_after(2, {0, 0, 100, 0}), IsEmpty());
  EXPECT_THAT(warnings_after(1, {0, 0, 100, 0}), warns_of("the machine is busy"));
  EXPECT_THAT(warnings_after(1, {}), IsEmpty());
}

TEST_F(Processor, WarnsOfStolenTime) {
  start();
  next();
  EXPECT_THAT(warnings_after(4, {}, 2), IsEmpty());
  EXPECT_THAT(warnings_after(3, {}, 30), warns_of("steal time"));
}

/// A child whose own child uses 0.2 s of CPU time, as a compiler would. Both then wait to be ended.
class Descendants {
 public:
  Descendants() {
    std::array<int, 2> done{};
    if (pipe(done.data()) != 0 || pipe(life_.data()) != 0) throw Failed("cannot make a pipe");
    char byte = 0;
    if ((child_ = fork()) == 0) {
      close(life_[1]);
      if (fork() != 0) _exit(wait(nullptr) > 0 ? 0 : 1);
      while (clock() < CLOCKS_PER_SEC / 5) continue;
      _exit(write(done[1], &byte, 1) == 1 && read(life_[0], &byte, 1) == 0 ? 0 : 1);
    }
    close(done[1]);
    EXPECT_EQ(read(done[0], &byte, 1), 1);
    close(done[0]);
  }
  Descendants(const Descendants&) = delete;
  Descendants& operator=(const Descendants&) = delete;
  ~Descendants() {
    close(life_[0]);
    close(life_[1]);
    waitpid(child_, nullptr, 0);
  }

  pid_t child() const { return child_; }

 private:
  std::array<int, 2> life_{};
  pid_t child_ = 0;
};

TEST(ProcessTree, CountsAGrandchildsTimeOnceWhileItRunsAndAfterItEnds) {
  sensors::ProcessTree tree;
  tree.time_used({getpid()});
  {
    const Descendants descendants;
    EXPECT_LT(tree.time_used({getpid()}).value(), 100ms);
    EXPECT_NEAR(tree.adopt_children().count(), 0.2, 0.05);
    EXPECT_EQ(tree.adopt_children(), 0s);
  }
  EXPECT_LT(tree.time_used({getpid()}).value(), 150ms);
}

TEST(ProcessTree, CountsAChildThatEndedBeforeItWasSeen) {
  sensors::ProcessTree tree;
  tree.time_used({getpid()});
  { const Descendants descendants; }
  EXPECT_NEAR(tree.time_used({getpid()}).value().count(), 0.2, 0.05);
}

TEST(ProcessTree, GivesNoFigureWhenAMemberTakesItsTimeAway) {
  sensors::ProcessTree tree;
  {
    const Descendants descendants;
    tree.time_used({descendants.child()});
  }
  EXPECT_FALSE(tree.time_used({}));
  EXPECT_TRUE(tree.time_used({}));
}

TEST(RateLimiter, SkipsAJobUntilItsPeriodHasPassedAndSlowsACostlyOne) {
  sensors::RateLimiter limiter(100ms);
  int runs = 0;
  const auto runs_at = [&](sensors::Clock::duration time) {
    limiter.run_if_due(sensors::TimePoint(time), [&] {
      ++runs;
      for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 100;) continue;
    });
    return runs;
  };
  EXPECT_EQ(runs_at(0ms), 1);
  EXPECT_EQ(runs_at(99ms), 1);
  EXPECT_EQ(runs_at(100ms), 2);
  EXPECT_EQ(runs_at(2000ms), 2);
  EXPECT_EQ(runs_at(2100ms), 3);
}

const assay_sensors& sensors_of(const std::string& plugin) {
  const std::string file = build_folder() + "/lib/assay/plugins/" + plugin + ".so";
  const auto enter = reinterpret_cast<decltype(&assay_plugin_entry)>(
      dlsym(dlopen(file.c_str(), RTLD_NOW), "assay_plugin_entry"));
  return *static_cast<const assay_sensors*>(enter(nullptr)->table(ASSAY_SENSORS, 0));
}

TEST(SensorPlugins, OnlyTheProcessorsWatchThisMachinesCpu) {
  const Value facts = Value::Map{{"name", "some CPU"}, {"kind", "cpu"}};
  assay_watch* watch = nullptr;
  for (const char* plugin : {"nvml", "amdgpu"}) {
    const assay_sensors& other = sensors_of(plugin);
    EXPECT_THROW(call(other.watch, other.data, ValueView(facts).get(), &watch), Unsupported);
  }
  const assay_sensors& sensors = sensors_of("processor");
  const Value gpu = Value::Map{{"kind", "gpu"}};
  EXPECT_THROW(call(sensors.watch, sensors.data, ValueView(gpu).get(), &watch), Unsupported);
  call(sensors.watch, sensors.data, ValueView(facts).get(), &watch);
  const Value readings = call(sensors.read, watch, ValueView(Value::List{getpid()}).get());
  EXPECT_GT(readings["memory_used_bytes"].real(), 1 << 20);
  sensors.release(watch);
}

}  // namespace
}  // namespace assay::test
