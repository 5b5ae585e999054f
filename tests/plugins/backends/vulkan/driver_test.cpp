// Missing, old and failing drivers. A process chooses its drivers once, so each case has its own.
#include <cstdio>
#include <cstdlib>

#include <gtest/gtest.h>

#include "shader_device.hpp"
#include "tests/plugins/backends/pcie/bus.hpp"

namespace assay::test {
namespace {

[[noreturn]] void report_and_exit(const char* driver, const std::function<void()>& action) {
  use_validation_layers();
  setenv("VK_DRIVER_FILES", driver, 1);
  std::fputs(outcome_of(action).c_str(), stderr);
  std::exit(0);
}

/// The faulty driver is Debian's lavapipe, which is older than the other tests'.
void expect_outcome(const std::function<void()>& action, const char* pattern,
                    const char* driver = FAULTY_VULKAN) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(report_and_exit(driver, action), testing::ExitedWithCode(0), pattern);
}

TEST(VulkanDriver, IsUnavailableWithoutADriverOrTheLayersThatWereAskedFor) {
  expect_outcome([] { devices_of("vulkan"); }, "unavailable: Vulkan finds no driver; install",
                 "/nonexistent.json");
  const auto list = [] {
    setenv("VK_LAYER_PATH", "/nonexistent", 1);
    devices_of("vulkan");
  };
  expect_outcome(list, "unavailable: Khronos' validation layers cannot be loaded");
}

TEST(VulkanDriver, SkipsAShaderThatNeedsWhatTheDeviceLacks) {
  const auto compile = [] {
    ShaderDevice(0).glsl("#extension GL_NV_shader_sm_builtins : require\n" + out_buffer +
                         "void main() { o[0] = gl_SMIDNV; }");
  };
  expect_outcome(compile, "unsupported: mine needs SPV_NV_shader_sm_builtins");
}

TEST(VulkanDriver, StatesTheLimitAtWhichAnOldLavapipeCutsLoopsShort) {
  const auto loop = [] {
    const Value limit = devices_of("vulkan").at(0)["max_loop_iterations"].otherwise(200000);
    if (ShaderDevice(0).turns_of_a_loop(200000) != limit.count()) throw Failed("another limit");
  };
  expect_outcome(loop, "ok$");
}

TEST(VulkanDriver, ACardHasTheNamesThatWgpuGivesItAndSoItsLock) {
  const auto list = [] {
    setenv("VULKAN_FAULT", "card", 1);
    const Bus bus;
    bus.plug({{"slot", "0x8086", "16.0 GT/s", "8"}, {"0001:3b:02.3", "0x10de", "32.0 GT/s", "8"}});
    const Value ours = devices_of("vulkan").at(0);
    const Value theirs = devices_of("wgpu").at(0);
    for (const char* name : {"kind", "uuid", "pci"})
      std::fprintf(stderr, "%s ", ours[name].text().c_str());
    for (const char* name : {"kind", "uuid", "pci", "pcie_gen", "memory_bytes"}) {
      if (!ours.has(name) || ours[name] != theirs[name]) throw Failed(name);
    }
  };
  expect_outcome(list, "gpu a7a7a7a7-a7a7-a7a7-a7a7-a7a7a7a7a7a7 0001:3b:02.3 ok");
}

TEST(VulkanDriver, ReportsALackOfMemoryAndGoesOn) {
  const auto allocate = [] {
    ShaderDevice device(0);
    setenv("VULKAN_FAULT", "memory", 1);
    std::fputs(outcome_of([&] { device.allocate(100U << 20U); }).c_str(), stderr);
    unsetenv("VULKAN_FAULT");
    std::fprintf(stderr, " %u ", device.run(device.glsl(counting_shader), 1).at(0));
  };
  expect_outcome(allocate, "unsupported: allocating 100 MiB: the device is out of memory.* 1 ok");
}

TEST(VulkanDriver, ADeviceThatIsLostStaysLost) {
  const auto lose = [] {
    ShaderDevice device(0);
    const assay_argument word = device.holding<uint32_t>({0});
    device.launch(device.glsl(counting_shader), {word});
    setenv("VULKAN_FAULT", "submit", 1);
    device.release(device.allocate(4));  // It runs the launch, and cannot report.
    unsetenv("VULKAN_FAULT");
    device.read(word.buffer, 1);
  };
  expect_outcome(lose, "failed: submitting work: the device was lost");
}

/// Or the tests that rest on this fault could not fail.
TEST(VulkanDriver, TheFaultyOneNoticesAFirstDispatchThatIsTimed) {
  const auto time = [] {
    setenv("VULKAN_FAULT", "first", 1);
    ShaderDevice device(0);
    const assay_argument word = device.holding<uint32_t>({0});
    assay_kernel* kernel = device.glsl(counting_shader);
    device.time_ns([&] { device.launch(kernel, {word}); });
  };
  expect_outcome(time, "failed: .*the device was lost");
}

TEST(VulkanDriver, RefusesAClockThatDoesNotKeepTime) {
  const auto time = [] {
    setenv("VULKAN_FAULT", "clock", 1);
    ShaderDevice(0).time_ns([] {});
  };
  expect_outcome(time, "unsupported: the device's clock counted");
}

}  // namespace
}  // namespace assay::test
