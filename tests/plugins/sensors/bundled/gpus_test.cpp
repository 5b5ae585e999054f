#include <array>
#include <cstring>
#include <thread>

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/wait.h>

#include "amdgpu/amdgpu_sensors.hpp"
#include "machine.hpp"
#include "mock_nvml.hpp"
#include "nvml/nvml_sensors.hpp"
#include "tests/support/held_device.hpp"

namespace assay::test {
namespace {

using namespace std::chrono_literals;
using sensors::AmdgpuSensors;
using sensors::NvmlSensors;
using sensors::Readings;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Optional;

class Nvml : public Machine {
 protected:
  Nvml() { mock_ = {}; }

  static MockNvml& open_mock() {
    const std::string file = build_folder() + "/tests/stand_ins/mock_nvml.so";
    return *reinterpret_cast<decltype(&mock_nvml)>(
        dlsym(dlopen(file.c_str(), RTLD_NOW), "mock_nvml"))();
  }
  void start(const char* fact = "uuid", const char* value = MockNvml::card_uuid) {
    watch<NvmlSensors>({{"kind", "gpu"}, {"vendor", "NVIDIA Corporation"}, {fact, value}});
  }

  MockNvml& mock_ = open_mock();
};

TEST_F(Nvml, GivesEveryReadingInItsUnitByUuidOrByPciAddress) {
  for (const bool by_uuid : {true, false}) {
    by_uuid ? start() : start("pci", MockNvml::card_pci);
    const Readings readings = next();
    expect_numbers(readings, {{"temperature_c", 61},
                              {"core_clock_mhz", 1410},
                              {"memory_clock_mhz", 2619},
                              {"max_core_clock_mhz", 1980},
                              {"power_w", 350.5},
                              {"energy_j", 5000000.25},
                              {"fan_percent", 40},
                              {"fan_rpm", 1500},
                              {"utilisation", 0.75},
                              {"memory_used_bytes", 1000},
                              {"other_processes", 0},
                              {"ecc_corrected", 3},
                              {"ecc_uncorrected", 0},
                              {"xid_errors", 0}});
    EXPECT_THAT(readings.throttle, Optional(IsEmpty()));
    EXPECT_THAT(readings.warnings, IsEmpty());
  }
  watch_.reset();
  EXPECT_EQ(mock_.sessions, 0);
  EXPECT_EQ(mock_.event_sets, 0);
}

TEST_F(Nvml, SumsItsNvlinksErrorsThoughALinkGoesDownOrIsReset) {
  mock_.nvlink_fields = {{{161, 0}, 5'000'000'000}, {{162, 1}, 20}, {{163, 1}, 3}, {{163, 2}, 7}};
  mock_.pcie_replays = 9;
  start();
  const Value numbers = next().numbers;
  EXPECT_EQ(numbers["nvlink_corrected"], 5'000'000'023.0);
  EXPECT_EQ(numbers["pcie_replays"], 9.0);
  EXPECT_FALSE(numbers.has("nvlink_uncorrected"));
  mock_.nvlink_fields = {{{162, 1}, 1}, {{163, 1}, 3}};
  EXPECT_EQ(next().numbers["nvlink_corrected"], 5'000'000'024.0);
  mock_.nvlink_fields = {};
  EXPECT_FALSE(next().numbers.has("nvlink_corrected"));

  mock_.nvlink_fields = {{{208, 0}, 4}, {{213, 1}, 2}, {{214, 1}, 1}};
  start();
  EXPECT_EQ(next().numbers["nvlink_corrected"], 6.0);
  EXPECT_EQ(next().numbers["nvlink_uncorrected"], 1.0);
}

TEST_F(Nvml, CountsRetiredPagesOrRemappedRowsAndWarnsOfBadMemoryInUse) {
  start();
  mock_.retired_pages = {0, 2, 0};
  EXPECT_EQ(next().numbers["retired_pages"], 2.0);
  EXPECT_THAT(next().warnings, IsEmpty());
  mock_.retired_pages = {3, 2, 1};
  EXPECT_EQ(next().numbers["retired_pages"], 5.0);
  EXPECT_THAT(next().warnings, warns_of("reset the GPU"));

  mock_.remapped_rows = {1, 7, 0, 1};
  const Readings readings = next();
  EXPECT_FALSE(readings.numbers.has("retired_pages"));
  EXPECT_EQ(readings.numbers["remapped_rows"], 8.0);
  EXPECT_EQ(readings.numbers["retirements_pending"], 0.0);
  EXPECT_EQ(readings.numbers["retirements_failed"], 1.0);
  EXPECT_THAT(readings.warnings, warns_of("replaced"));
}

TEST_F(Nvml, CountsPcieErrorsAtBothEndsOfTheLinkButNotUnsupportedRequests) {
  const std::string port = "sys/devices/pci0000:3a/0000:3a:00.0/";
  const std::string own = port + MockNvml::card_pci + "/";
  put(port, {{"aer_dev_correctable", "RxErr 1\nBadTLP 2\nNonFatalErr 40\nTOTAL_ERR_COR 43"}});
  put(own, {{"aer_dev_correctable", "RxErr 0\nBadDLLP 4\nTOTAL_ERR_COR 4"},
            {"aer_dev_nonfatal", "CmpltTO 1\nUnsupReq 8\nTOTAL_ERR_NONFATAL 9"},
            {"aer_dev_fatal", "DLP 0\nTOTAL_ERR_FATAL 0"}});
  make_folder(root_.path("sys/bus/pci/devices"));
  const std::string link = root_.path("sys/bus/pci/devices/") + MockNvml::card_pci;
  ASSERT_EQ(symlink(root_.path(own).c_str(), link.c_str()), 0);
  start("pci", MockNvml::card_pci);
  EXPECT_EQ(next().numbers["pcie_corrected"], 7.0);
  put(own, {{"aer_dev_fatal", "DLP 2\nTOTAL_ERR_FATAL 2"}});
  EXPECT_EQ(at_once().numbers["pcie_uncorrected"], 3.0);
  for (const std::string& text : nonsense) {
    spoil_all(text);
    EXPECT_THAT(keys_of(next().numbers), testing::Each(testing::Not(testing::StartsWith("pcie"))));
  }
}

TEST_F(Nvml, CountsItsOwnCardsXidsSinceTheWatchBeganAndSaysWhichKindEachIs) {
  mock_.xids = {{74}};
  start();
  EXPECT_EQ(next().numbers["xid_errors"], 0.0);
  mock_.xids.insert(mock_.xids.end(), {{31}, {95, true}, {48}, {31}, {999}});
  mock_.uncorrected = 2;
  const Readings readings = at_once();
  EXPECT_EQ(readings.numbers["xid_errors"], 4.0);
  EXPECT_EQ(readings.numbers["ecc_uncorrected"], 2.0);
  EXPECT_THAT(readings.warnings, ElementsAre(ContainsRegex("Xid 31 .* own kernel"),
                                             ContainsRegex("Xid 48 .*ECC.* fault of the card"),
                                             ContainsRegex("Xid 999 .* fault of the card")));
  now_ += 1min;
  EXPECT_EQ(next().numbers["xid_errors"], 4.0);
  EXPECT_THAT(next().warnings, ElementsAre(ContainsRegex("Xid 48"), ContainsRegex("Xid 999")));
}

TEST_F(Nvml, CountsItsOwnFallOffTheBusOnceAndNotAnotherCards) {
  start();
  mock_.lost_another = true;
  EXPECT_EQ(next().numbers["xid_errors"], 0.0);
  mock_.query_status = sensors::nvml::lost;
  EXPECT_EQ(at_once().numbers["xid_errors"], 1.0);
  mock_.xids = {{79}};
  EXPECT_EQ(next().numbers["xid_errors"], 1.0);
  EXPECT_THAT(next().warnings, warns_of("Xid 79"));
}

TEST_F(Nvml, AMigInstanceHasItsOwnXidsAndThoseOfTheWholeCard) {
  start("uuid", MockNvml::instance_uuid);
  mock_.xids = {{13, true, 6}, {43, true, 5}, {119, true}};
  EXPECT_EQ(next().numbers["xid_errors"], 2.0);
  EXPECT_THAT(next().warnings, ElementsAre(ContainsRegex("Xid 43"), ContainsRegex("Xid 119")));
}

TEST_F(Nvml, FallsBackOnOlderQueries) {
  mock_.lacking = {"nvmlDeviceGetTemperatureV", "nvmlDeviceGetFieldValues",
                   "nvmlDeviceGetMemoryInfo_v2"};
  start();
  const Value numbers = next().numbers;
  EXPECT_EQ(numbers["temperature_c"], 62.0);
  EXPECT_EQ(numbers["power_w"], 300.0);
  EXPECT_EQ(numbers["memory_used_bytes"], 1024.0);
}

TEST_F(Nvml, LeavesOutWhatIsNotSupportedAndWarnsOfALostCard) {
  mock_.query_status = sensors::nvml::not_supported;
  start();
  const Readings readings = next();
  expect_numbers(readings, {});
  EXPECT_FALSE(readings.throttle);
  EXPECT_THAT(readings.warnings, IsEmpty());
  mock_.query_status = sensors::nvml::lost;
  EXPECT_THAT(next().warnings, warns_of("fallen off the bus"));
}

TEST_F(Nvml, DoesNotPassOffACardsEnergyAsAMigInstances) {
  start("uuid", MockNvml::instance_uuid);
  const Value instance = next().numbers;
  EXPECT_EQ(instance["memory_used_bytes"], 300.0);
  start("pci", MockNvml::divided_pci);
  const Value unknown_instance = next().numbers;
  EXPECT_FALSE(unknown_instance.has("memory_used_bytes"));
  for (const Value& numbers : {instance, unknown_instance}) {
    EXPECT_EQ(numbers["temperature_c"], 72.0);
    EXPECT_EQ(numbers["card_power_w"], 350.5);
    EXPECT_FALSE(numbers.has("energy_j") || numbers.has("power_w") || numbers.has("utilisation"));
  }
}

TEST_F(Nvml, StartsOnlyForADeviceThatMayBeItsOwnAndNeverGuesses) {
  EXPECT_THROW(start("pci", "0000:99:00.0"), Unsupported);
  EXPECT_THROW(start("uuid", "ffffffff-0000-0000-0000-000000000000"), Unsupported);
  EXPECT_EQ(mock_.sessions, 0);
  mock_.start_status = 9;
  EXPECT_THAT([&] { start(); },
              testing::ThrowsMessage<Unavailable>(testing::HasSubstr("Driver Not Loaded")));
  EXPECT_THROW(start("name", "has no address"), Unsupported);
  EXPECT_THROW(watch<NvmlSensors>({{"vendor", "AMD"}, {"pci", MockNvml::card_pci}}), Unsupported);
  put("sys/bus/pci/devices/0000:03:00.0/", {{"vendor", "0x1002"}});
  EXPECT_THROW(watch<NvmlSensors>({{"pci", "0000:03:00.0"}}), Unsupported);
}

TEST_F(Nvml, NamesWhyTheClockIsHeldDown) {
  start();
  const auto with = [&](uint64_t reasons) {
    mock_.reasons = reasons;
    return next();
  };
  EXPECT_THAT(with(0x04).warnings, warns_of("power limit"));
  EXPECT_THAT(with(0x24).throttle, Optional(ElementsAre("power", "thermal")));
  EXPECT_THAT(with(0x48).warnings, warns_of("too hot"));
  EXPECT_THAT(with(0x88).throttle, Optional(ElementsAre("power_brake")));
  EXPECT_THAT(with(0x08).throttle, Optional(ElementsAre("hardware")));
  EXPECT_THAT(with(0x03).throttle, Optional(ElementsAre("clock_setting")));
  EXPECT_THAT(with(0x03).warnings, IsEmpty());
}

TEST_F(Nvml, WarnsOfAProcessThatStaysAndIsNotOurs) {
  leave_containers();
  start();
  sensors::ProcessIds ours;
  for (uint32_t id = 100; id < 140; ++id) ours.push_back(mock_.computing.emplace_back(id));
  next(ours);
  EXPECT_THAT(next(ours).warnings, IsEmpty());
  ours.pop_back();
  EXPECT_THAT(next(ours).warnings, IsEmpty()) << "a worker may just be ending";
  EXPECT_THAT(next(ours).warnings, warns_of("another process"));
  mock_.computing.pop_back();
  EXPECT_THAT(next(ours).warnings, IsEmpty());
  EXPECT_EQ(next(ours).numbers["other_processes"], Value(0.0));
  mock_.drawing = {7, 8};
  next(ours);
  EXPECT_EQ(next(ours).numbers["other_processes"], Value(2.0));
  EXPECT_THAT(next(ours).warnings, warns_of("another process"));
}

TEST_F(Nvml, WarnsOfAnEndedWorkerThatHangsInTheDriverButTakesItForNoOtherProgram) {
  leave_containers();
  start();
  mock_.computing = {7};
  const auto others_with = [&](const char* name, int flags, int pending_signals) {
    put("proc/7/", {{"stat", fmt::format("7 ({}) D 1 7 7 0 -1 {} 90 0 0 0 0 0 0 0 20 0 1 0 500 0 0 "
                                         "18446744073709551615 0 0 0 0 0 {} 0 0 0 0 0 0 17 1",
                                         name, flags, pending_signals)}});
    next();
    Readings readings = next();
    EXPECT_THAT(readings.warnings, warns_of("another process"));
    return readings.numbers["other_processes"].real();
  };
  EXPECT_EQ(others_with("assay worker", 0x400040, 0x100), 0) << "it was killed";
  EXPECT_EQ(others_with("assay worker", 0x400044, 0), 0) << "it is exiting";
  EXPECT_EQ(others_with("assay worker", 0x400040, 0), 1) << "another run's, at work";
  EXPECT_EQ(others_with("python", 0x400044, 0x100), 1);
}

using Container = Machine;

TEST_F(Container, AGpusProcessesAreCountedAgainstOursThatHaveItOpen) {
  const std::string device = "/dev/zero";
  std::array<int, 2> life{};
  ASSERT_EQ(pipe(life.data()), 0);
  const auto start_worker = [&] {
    const pid_t id = fork();
    if (char byte = 0; id == 0) _exit(close(life[1]) + static_cast<int>(read(life[0], &byte, 1)));
    return id;
  };
  const pid_t elsewhere = start_worker();
  const sysfs::SystemFile held(device);
  const pid_t on_gpu = start_worker();

  const sensors::ProcessIds ours{getpid(), elsewhere, on_gpu};
  sensors::GpuProcesses processes({device});
  processes.count_others({900001, 900001}, ours);
  EXPECT_EQ(processes.count_others({900001, 900001}, ours), 0);
  EXPECT_EQ(processes.count_others({900001, 900002}, ours), 0);
  EXPECT_EQ(processes.count_others({900001, 900002}, ours), 1);
  EXPECT_EQ(processes.count_others({900001}, {getpid()}), 0) << "a worker may just be ending";
  EXPECT_EQ(processes.count_others({900001}, {getpid()}), 1);

  close(life[1]);
  for (const pid_t worker : {elsewhere, on_gpu}) waitpid(worker, nullptr, 0);
}

const std::string card = "sys/bus/pci/devices/0000:c3:00.0/";
const std::string monitor = card + "hwmon/hwmon4/";

class Amdgpu : public Machine {
 protected:
  Amdgpu() {
    put(card, {{"uevent", "DRIVER=amdgpu\nPCI_CLASS=30000"},
               {"pp_dpm_sclk", "S: 19Mhz *\n0: 500Mhz \n1: 2400Mhz "},
               {"pp_dpm_mclk", "0: 96Mhz \n1: 456Mhz *\n2: 1249Mhz "},
               {"pp_dpm_socclk", "0: 500Mhz \n1: 1200Mhz *"},
               {"gpu_busy_percent", "87"},
               {"mem_info_vram_used", "17179869184"},
               {"power_dpm_force_performance_level", "auto"},
               {"ras/umc_err_count", "ue: 1\nce: 4"},
               {"ras/gfx_err_count", "ue: 0\nce: 2\nde: 9"},
               {"ras/sdma_err_count", "Query currently inaccessible"}});
    put(monitor, {{"name", "amdgpu"},
                  {"temp1_input", "55000"},
                  {"temp2_input", "70000"},
                  {"temp2_crit", "110000"},
                  {"temp3_input", "64000"},
                  {"power1_average", "212000000"},
                  {"energy1_input", "9500000"},
                  {"fan1_input", "0"},
                  {"pwm1", "51"},
                  {"freq1_input", "2310000000"}});
  }

  void start() { watch<AmdgpuSensors>({{"kind", "gpu"}, {"pci", "0000:c3:00.0"}}); }

  /// The status is the last eight bytes of the revisions that are used here.
  void put_metrics(char format, char content, size_t bytes, uint64_t status) {
    std::string metrics(bytes, '\xff');
    metrics.replace(0, 4, {static_cast<char>(bytes), 0, format, content});
    std::memcpy(&metrics[bytes - sizeof status], &status, sizeof status);
    root_.write(card + "gpu_metrics", metrics);
  }
};

TEST_F(Amdgpu, GivesEveryReadingInItsUnit) {
  start();
  const Readings readings = next();
  expect_numbers(readings, {{"temperature_c", 55},
                            {"hotspot_temperature_c", 70},
                            {"memory_temperature_c", 64},
                            {"core_clock_mhz", 2310},
                            {"memory_clock_mhz", 456},
                            {"soc_clock_mhz", 1200},
                            {"max_core_clock_mhz", 2400},
                            {"power_w", 212},
                            {"energy_j", 9.5},
                            {"fan_rpm", 0},
                            {"fan_percent", 20},
                            {"utilisation", 0.87},
                            {"memory_used_bytes", 17179869184},
                            {"ecc_corrected", 6},
                            {"ecc_uncorrected", 10}});
  put(card, {{"ras/gfx_err_count", "ue: 2\nce: 2\nde: 9"}});
  EXPECT_EQ(at_once().numbers["ecc_uncorrected"], 12.0);
  EXPECT_FALSE(readings.throttle);
  EXPECT_THAT(readings.warnings, IsEmpty());
}

TEST_F(Amdgpu, CountsTheDeferredErrorsOfAnMi300AndEachBlockOnce) {
  put(card, {{"ras/umc_err_count", "Query currently inaccessible"},
             {"ras/aca_umc", "ue: 0\nce: 5\nde: 0"},
             {"ras/aca_gfx", "ue: 0\nce: 2\nde: 9"}});
  start();
  EXPECT_EQ(next().numbers["ecc_corrected"], 7.0);
  put(card, {{"ras/aca_umc", "ue: 1\nce: 5\nde: 2"}});
  EXPECT_EQ(at_once().numbers["ecc_uncorrected"], 12.0);
}

TEST_F(Amdgpu, CountsItsLinksErrorsApartFromMemorysAndItsBadPages) {
  put(card, {{"ras/xgmi_wafl_err_count", "ue: 2\nce: 30"},
             {"pcie_replay_count", "11"},
             {"aer_dev_correctable", "BadTLP 5\nTOTAL_ERR_COR 5"},
             {"aer_dev_fatal", "DLP 1\nTOTAL_ERR_FATAL 1"}});
  const std::string bad_pages = card + "ras/gpu_vram_bad_pages";
  root_.write(bad_pages, "");
  start();
  const Value numbers = next().numbers;
  const Value::Map expected{{"ecc_corrected", 6.0},    {"xgmi_corrected", 30.0},
                            {"xgmi_uncorrected", 2.0}, {"pcie_replays", 11.0},
                            {"pcie_corrected", 5.0},   {"pcie_uncorrected", 1.0},
                            {"retired_pages", 0.0}};
  for (const auto& [name, count] : expected) EXPECT_EQ(numbers[name], count) << name;

  root_.write(
      bad_pages,
      "0x00000001 : 0x00001000 : R\n0x00000007 : 0x00001000 : R\n0x00000009 : 0x00001000 : P\n");
  EXPECT_EQ(next().numbers["retired_pages"], 2.0);
  EXPECT_EQ(next().numbers["retirements_pending"], 1.0);
  EXPECT_THAT(next().warnings, warns_of("reset the GPU"));
  root_.write(bad_pages, "N/A\n");
  EXPECT_FALSE(next().numbers.has("retired_pages"));
}

TEST_F(Amdgpu, TakesWhatACardHasInPlaceOfWhatItLacks) {
  put(monitor, {{"power1_input", "99000000"}, {"temp1_input", ""}, {"freq1_input", "0"}});
  start();
  const Value numbers = next().numbers;
  EXPECT_EQ(numbers["power_w"], 99.0);
  EXPECT_EQ(numbers["temperature_c"], 70.0);
  EXPECT_EQ(numbers["core_clock_mhz"], 19.0);
}

TEST_F(Amdgpu, LeavesOutWhatIsMissingEmptyOrNonsense) {
  put(card, {{"gpu_metrics", ""}});
  for (const std::string& text : nonsense) {
    spoil_all(text);
    start();
    expect_numbers(next(), {});
    EXPECT_FALSE(next().throttle);
  }
  put("sys/bus/pci/devices/0000:04:00.0/",
      {{"uevent", "DRIVER=amdgpu"}, {"gpu_busy_percent/a", ""}});
  watch<AmdgpuSensors>({{"pci", "0000:04:00.0"}});
  expect_numbers(next(), {});
}

TEST_F(Amdgpu, WatchesNoCardOfAnotherDriverOrAddress) {
  EXPECT_THROW(watch<AmdgpuSensors>({{"vendor", "AMD"}}), Unsupported);
  EXPECT_THROW(watch<AmdgpuSensors>({{"pci", "0000:c4:00.0"}}), Unsupported);
  put(card, {{"uevent", "DRIVER=radeon"}});
  EXPECT_THROW(start(), Unsupported);
}

TEST_F(Amdgpu, BelievesThrottleBitsOnlyInAKnownLayoutAndWithASecondSign) {
  constexpr uint64_t power_and_hot_spot = 1 | uint64_t{1} << 36U;
  put_metrics(1, 3, 120, power_and_hot_spot);
  start();
  EXPECT_THAT(next().throttle, Optional(ElementsAre("power")));
  EXPECT_THAT(next().warnings, warns_of("power or current limit"));
  put(card, {{"gpu_busy_percent", "2"}});
  EXPECT_THAT(next().throttle, Optional(IsEmpty()));
  put(monitor, {{"temp2_input", "108000"}});
  EXPECT_THAT(next().warnings, warns_of("too hot"));
  put_metrics(2, 2, 128, uint64_t{1} << 32U);
  EXPECT_THAT(next().throttle, Optional(ElementsAre("thermal")));
  put_metrics(2, 2, 128, ~uint64_t{0});
  EXPECT_FALSE(next().throttle);
  put_metrics(1, 4, 120, power_and_hot_spot);
  EXPECT_FALSE(next().throttle);
  put_metrics(1, 3, 64, power_and_hot_spot);
  EXPECT_FALSE(next().throttle);
}

TEST_F(Amdgpu, WarnsOfALevelThatIsForcedLow) {
  start();
  put(card, {{"power_dpm_force_performance_level", "low"}});
  EXPECT_THAT(next().warnings, warns_of("forced to low"));
}

TEST_F(Amdgpu, WarnsOfAnotherProcessWithAQueueOnThisCard) {
  leave_containers();
  put("sys/class/kfd/kfd/", {{"topology/nodes/0/properties", "location_id 0\ndomain 0"},
                             {"topology/nodes/0/gpu_id", "0"},
                             {"topology/nodes/1/properties", "location_id 49920\ndomain 1"},
                             {"topology/nodes/1/gpu_id", "111"},
                             {"topology/nodes/2/properties", "location_id 49920\ndomain 0"},
                             {"topology/nodes/2/gpu_id", "222"},
                             {"proc/50/queues/0/gpuid", "222"},
                             {"proc/60/queues/0/gpuid", "111"}});
  start();
  next({50});
  EXPECT_THAT(next({50}).warnings, IsEmpty());
  put("sys/class/kfd/kfd/", {{"proc/60/queues/1/gpuid", "222"}});
  next({50});
  EXPECT_THAT(next({50}).warnings, warns_of("another process"));
  EXPECT_EQ(next({50}).numbers["other_processes"], Value(1.0));
}

class GpuNvml : public testing::Test {
 protected:
  void SetUp() override {
    try {
      facts_ = devices_of("cuda").at(0);
    } catch (const std::exception& error) {
      GTEST_SKIP() << "no NVIDIA GPU: " << error.what();
    }
  }

  Value facts_;
};

TEST_F(GpuNvml, TheReadingsFitTheCard) {
  NvmlSensors watch(facts_);
  const Value first = watch.read({getpid()});
  EXPECT_GT(first["temperature_c"].real(), 5);
  EXPECT_LT(first["temperature_c"].real(), 110);
  EXPECT_GT(first["max_core_clock_mhz"].real(), 500);
  EXPECT_LE(first["core_clock_mhz"].real(), first["max_core_clock_mhz"].real());
  EXPECT_TRUE(first.has("throttle"));
  if (!first.has("energy_j")) return;
  std::this_thread::sleep_for(2s);
  const Value last = watch.read({getpid()});
  const double mean_w = (last["energy_j"].real() - first["energy_j"].real()) / 2;
  EXPECT_GT(mean_w, std::min(first["power_w"].real(), last["power_w"].real()) / 2);
  EXPECT_LT(mean_w, std::max(first["power_w"].real(), last["power_w"].real()) * 2);
}

TEST_F(GpuNvml, TheUuidAndThePciAddressEachFindTheCard) {
  NvmlSensors by_uuid(Value::Map{{"uuid", facts_["uuid"]}});
  NvmlSensors by_pci(Value::Map{{"pci", facts_["pci"]}});
  EXPECT_NEAR(by_uuid.read({})["temperature_c"].real(), by_pci.read({})["temperature_c"].real(), 2);
}

TEST_F(GpuNvml, MemoryInUseRisesWithABuffer) {
  constexpr uint64_t bytes = 256 << 20;
  HeldDevice device("cuda", 0);
  const double before = NvmlSensors(facts_).read({})["memory_used_bytes"].real();
  device.allocate(bytes);
  EXPECT_NEAR(NvmlSensors(facts_).read({})["memory_used_bytes"].real() - before, bytes,
              bytes / 4.0);
}

}  // namespace
}  // namespace assay::test
