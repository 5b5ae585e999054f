// Missing and failing drivers. A process chooses its drivers once, so each case has its own.
#include <cstdio>
#include <cstdlib>

#include <gtest/gtest.h>

#include "open_device.hpp"
#include "tests/plugins/backends/pcie/bus.hpp"

namespace assay::test {
namespace {

[[noreturn]] void report_and_exit(const std::function<void()>& action) {
  std::fputs(outcome_of(action).c_str(), stderr);
  std::exit(0);
}

void expect_outcome(const std::function<void()>& action, const char* pattern) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(report_and_exit(action), testing::ExitedWithCode(0), pattern);
}

void use_vulkan_driver(const char* manifest) {
  setenv("VK_DRIVER_FILES", manifest, 1);
  setenv("VK_ICD_FILENAMES", manifest, 1);
}

void hide_opengl() { setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "/nonexistent.json", 1); }

void list_with_library(const char* file) {
  setenv("ASSAY_WGPU_LIBRARY", file, 1);
  devices_of("wgpu");
}

void run_into(const char* fault) {
  use_vulkan_driver(FAULTY_VULKAN);
  OpenDevice device;
  assay_buffer* buffer = device.allocate(4);
  assay_kernel* count = device.compile(counting_kernel);
  setenv("VULKAN_FAULT", fault, 1);
  device.launch(count, {part_of(buffer, 4)});
  outcome_of([&] { device.sync(); });
  unsetenv("VULKAN_FAULT");
  device.read(buffer, 1);  // It stays lost.
}

TEST(WgpuDriver, IsUnavailableWithoutItsLibrary) {
  expect_outcome([] { list_with_library("/nonexistent/libwgpu_native.so"); },
                 "unavailable: .*libwgpu_native.so is not installed; install wgpu-native 27");
}

TEST(WgpuDriver, RefusesALibraryOfAnotherAbi) {
  expect_outcome([] { list_with_library(NEWER_WGPU); }, "unavailable: .* is version 29.0.1.0");
}

TEST(WgpuDriver, KnowsALibraryThatStatesNoVersionByItsFunctions) {
  const auto describe = [] {
    setenv("ASSAY_WGPU_LIBRARY", UNVERSIONED_WGPU, 1);
    std::fputs(devices_of("wgpu").at(0)["library"].text().c_str(), stderr);
  };
  expect_outcome(describe, "wgpu-native 27 .unversioned build.");
  expect_outcome([] { list_with_library(UNVERSIONED_OTHER_WGPU); },
                 "unavailable: .* states no version, and lacks functions");
}

TEST(WgpuDriver, IsUnavailableWithoutADriver) {
  const auto list = [] {
    use_vulkan_driver("/nonexistent.json");
    hide_opengl();
    devices_of("wgpu");
  };
  expect_outcome(list, "unavailable: wgpu finds no Vulkan or OpenGL driver");
}

TEST(WgpuDriver, SaysWhenItFallsBackToOpenGl) {
  const auto list = [] {
    use_vulkan_driver("/nonexistent.json");
    OpenDevice device(0);
    assay_buffer* buffer = device.allocate(4);
    device.launch(device.compile(counting_kernel), {part_of(buffer, 4)});
    const std::string api = devices_of("wgpu").at(0)["api"].text();
    std::fprintf(stderr, "%s counts %u: ", api.c_str(), device.read(buffer, 1).at(0));
  };
  expect_outcome(list, "opengl counts 1: ok");
}

void print_identities() {
  setenv("VULKAN_FAULT", "card", 1);
  for (const Value& facts : devices_of("wgpu")) {
    if (!facts["name"].text().starts_with("llvmpipe")) continue;
    for (const char* name : {"kind", "uuid", "pci", "pci_candidates"}) {
      std::fprintf(stderr, "%s ", facts[name].otherwise("-").text().c_str());
    }
  }
}

TEST(WgpuDriver, StatesTheUuidAndAddressOfTheOnlyCardOfItsModel) {
  const auto list = [] {
    use_vulkan_driver(FAULTY_VULKAN);
    print_identities();
  };
  expect_outcome(list, "gpu a7a7a7a7-a7a7-a7a7-a7a7-a7a7a7a7a7a7 0001:3b:02.3 - ok");
}

TEST(WgpuDriver, StatesNoUuidThatIsOnlyTheAddress) {
  const auto list = [] {
    use_vulkan_driver(FAULTY_VULKAN);
    setenv("VULKAN_RADV", "1", 1);
    print_identities();
  };
  expect_outcome(list, "gpu - 0001:3b:02.3 - ok");
}

TEST(WgpuDriver, StatesTheLinkAndTheMemoryOfACard) {
  const auto list = [] {
    use_vulkan_driver(FAULTY_VULKAN);
    setenv("VULKAN_FAULT", "card", 1);
    const Bus bus;
    bus.plug({{"slot", "0x8086", "16.0 GT/s", "8"}, {"0001:3b:02.3", "0x10de", "32.0 GT/s", "8"}});
    const Value facts = devices_of("wgpu").at(0);
    for (const char* name : {"pcie_gen", "pcie_width", "memory_bytes"}) {
      std::fprintf(stderr, "%s ", std::to_string(facts[name].count()).c_str());
    }
  };
  expect_outcome(list, "4 8 [0-9]{9,} ok");
}

TEST(WgpuDriver, StatesOnlyCandidateAddressesWhereAnotherDeviceIsOfTheSameModel) {
  const auto list = [] {
    setenv("VK_ADD_DRIVER_FILES", FAULTY_VULKAN, 1);
    print_identities();
  };
  expect_outcome(list, "gpu - - 0001:3b:02.3 cpu - - - ok");
}

TEST(WgpuDriver, ReportsALackOfMemoryAndGoesOn) {
  const auto allocate = [] {
    use_vulkan_driver(FAULTY_VULKAN);
    OpenDevice device;
    setenv("VULKAN_FAULT", "memory", 1);
    std::fputs(outcome_of([&] { device.allocate(100U << 20U); }).c_str(), stderr);
    unsetenv("VULKAN_FAULT");
    device.read(device.allocate(4), 1);
  };
  expect_outcome(allocate, "unsupported: allocating 100 MiB: the device is out of memory.*ok");
}

TEST(WgpuDriver, ReportsADeviceLostAtASubmission) {
  expect_outcome([] { run_into("submit"); }, "failed: .*the device was lost");
}

TEST(WgpuDriver, ReportsADeviceLostDuringAWait) {
  expect_outcome([] { run_into("wait"); }, "failed: .*the device was lost");
}

TEST(WgpuDriver, RefusesAClockThatDoesNotKeepTime) {
  const auto time = [] {
    use_vulkan_driver(FAULTY_VULKAN);
    setenv("VULKAN_FAULT", "clock", 1);
    OpenDevice().time_ns([] {});
  };
  expect_outcome(time, "unsupported: the device's clock counted");
}

}  // namespace
}  // namespace assay::test
