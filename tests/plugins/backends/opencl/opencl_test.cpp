#include <chrono>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <thread>

#include <gmock/gmock.h>
#include <unistd.h>

#include <assay/abilities/copy.h>
#include <assay/abilities/flush.h>
#include <assay/abilities/timers.h>
#include <assay/solution.h>

#include "open_device.hpp"

namespace assay::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr const char* stamp = "__kernel void entry(__global char* out) { out[0] = LETTER; }";
constexpr const char* spin = R"(__kernel void entry(__global volatile uint* count) {
                                  for (int i = 0; i < 1000000; ++i) count[0] += 1;
                                })";

struct Work {
  std::function<void()> prepare = [] {};
  std::function<void()> enqueue = [] {};
  uint64_t flags = 0;
};

/// The shortest of several spans, which other programs have disturbed the least.
double time_ns(OpenDevice& device, Work work) {
  const auto prepare = [](void* context) -> assay_status {
    static_cast<Work*>(context)->prepare();
    return ASSAY_OK;
  };
  const auto enqueue = [](void* context) -> assay_status {
    static_cast<Work*>(context)->enqueue();
    return ASSAY_OK;
  };
  std::vector<double> times(5);
  const assay_spans spans{sizeof spans, &work, times.size(), work.flags, prepare, enqueue};
  const assay_timer& timer = *device.ability<assay_timers>(ASSAY_TIMERS).timers[0];
  call(timer.time, timer.data, device.get(), &spans, times.data());
  return *std::min_element(times.begin(), times.end());
}

/// The loader and PoCL read their variables once, so `body` gets a process of its own.
template <class Body>
void expect_with_variable(const char* name, const char* value, Body body) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto child = [&] {
    setenv(name, value, 1);
    body();
    _exit(testing::Test::HasFailure() ? 1 : 0);
  };
  EXPECT_EXIT(child(), testing::ExitedWithCode(0), "");
}

TEST(OpenClLoader, WithNoPlatformTheBackendIsUnavailable) {
  expect_with_variable("OCL_ICD_VENDORS", "no-such-driver.icd", [] {
    EXPECT_THAT([] { devices_of("opencl"); },
                ThrowsMessage<Unavailable>(HasSubstr("no OpenCL platform is installed")));
  });
}

TEST(OpenClLoader, SaysThatPoclNeedsACacheThatItCanWrite) {
  expect_with_variable("OCL_ICD_VENDORS", "pocl.icd", [] {
    unsetenv("POCL_CACHE_DIR");
    unsetenv("XDG_CACHE_HOME");
    setenv("HOME", "/dev/null", 1);  // Not even root can make a folder there.
    EXPECT_THAT([] { devices_of("opencl"); },
                ThrowsMessage<Unavailable>(HasSubstr("/dev/null/.cache/pocl; set XDG_CACHE_HOME")));
  });
}

TEST(OpenClLoader, ADeviceThatIsNotThereIsUnavailable) {
  EXPECT_THAT(
      [] {
        OpenDevice({"opencl", 999, {}});
      },
      ThrowsMessage<Unavailable>(HasSubstr("no OpenCL device 999")));
}

TEST(OpenClMemory, RunningOutNamesTheBytesAndLeavesTheDeviceUsable) {
  expect_with_variable("POCL_MEMORY_LIMIT", "1", [] {
    OpenDevice device(pocl());
    EXPECT_THAT([&] { device.allocate(300 << 20); },
                ThrowsMessage<Unsupported>(AllOf(HasSubstr("300 MiB"), HasSubstr("256 MiB"))));
    for (int i = 0; i < 4; ++i) device.allocate(250 << 20);
    EXPECT_THAT([&] { device.allocate(250 << 20); },
                ThrowsMessage<Unsupported>(AllOf(HasSubstr("250 MiB"), HasSubstr("24.0 MiB"))));
    device.release_buffers();
    EXPECT_NO_THROW(device.allocate(250 << 20));
  });
}

TEST(OpenClTimer, CoversTheWorkThoughTheDriverStampsMarkersEarly) {
  expect_with_variable("OPENCL_LAYERS", EARLY_MARKERS, [] {
    OpenDevice device(pocl());
    ASSERT_NE(std::getenv("EARLY_MARKERS"), nullptr);
    assay_buffer* buffer = device.allocate(4);
    assay_kernel* slow = device.compile(spin);
    const auto launch = [&] { device.launch(slow, 1, {OpenDevice::part(buffer, 0, 4)}); };
    // No processor makes a million additions in a chain in less than this.
    EXPECT_GT(time_ns(device, {.enqueue = launch}), 1e5);
  });
}

class OpenCl : public OnDevices {
 protected:
  OpenCl() : OnDevices({"opencl"}) {}

  void SetUp() override {
    OnDevices::SetUp();
    if (IsSkipped()) return;
    device.emplace(targets().front());
    buffer = device->allocate(8192);
    whole = OpenDevice::part(buffer, 0, 8192);
  }
  const Value& facts() const { return targets().front().facts; }

  std::optional<OpenDevice> device;
  assay_buffer* buffer = nullptr;
  assay_argument whole{};
};
ON_POCL_AND_GPUS(OpenCl);

TEST_P(OpenCl, StatesItsLimits) {
  EXPECT_FALSE(facts()["name"].text().empty());
  EXPECT_GE(facts()["memory_bytes"].count(), facts()["max_buffer_bytes"].count());
  EXPECT_EQ(facts()["alignment"].count() % 64, 0U);
  EXPECT_GE(facts()["shared_bytes"].count(), 32768U);
}

TEST_P(OpenCl, CopiesJoinTheDeviceAndBothKindsOfHostMemoryAtAnyOffset) {
  const auto copy = [&](assay_buffer* to, uint64_t to_offset, assay_buffer* from, uint64_t offset) {
    call(device->ability<assay_copy>(ASSAY_COPY).copy, device->get(), to, to_offset, from, offset,
         5);
  };
  assay_buffer* pageable = device->allocate(64, ASSAY_PLACE_PAGEABLE);
  assay_buffer* pinned = device->allocate(64, ASSAY_PLACE_PINNED);
  assay_buffer* other = device->allocate(64);
  device->write(pageable, 1, "assay");
  copy(buffer, 3, pageable, 1);
  copy(pinned, 7, buffer, 3);
  copy(buffer, 21, pinned, 7);
  copy(other, 11, buffer, 21);
  copy(pageable, 33, other, 11);
  EXPECT_EQ(device->read(pageable, 33, 5), "assay");
  for (assay_buffer* small : {pageable, pinned, other}) {
    for (const uint64_t offset : {uint64_t{60}, UINT64_MAX - 1}) {
      EXPECT_THROW(device->write(small, offset, "assay"), Failed);
      EXPECT_THROW(device->read(small, offset, 5), Failed);
      EXPECT_THROW(copy(small, offset, buffer, 0), Failed);
      EXPECT_THROW(copy(buffer, 0, small, offset), Failed);
    }
  }
  EXPECT_THROW(copy(pinned, 0, pageable, 0), Unsupported);
  EXPECT_THROW(device->allocate(64, ASSAY_PLACE_PEER), Unsupported);
}

TEST_P(OpenCl, AKernelSeesItsPartOfABuffer) {
  const uint64_t offset = facts()["alignment"].count();
  device->write(buffer, offset - 1, "...");
  device->launch(device->compile(stamp, Value::Map{{"LETTER", "'a' + 1"}}), 1,
                 {OpenDevice::part(buffer, offset, 1)});
  EXPECT_EQ(device->read(buffer, offset - 1, 3), ".b.");
}

TEST_P(OpenCl, TheCacheTellsMacrosAndFlagsApart) {
  for (const char letter : {'x', 'y', 'x'}) {
    device->launch(device->compile(stamp, Value::Map{{"LETTER", int{letter}}}), 1, {whole});
    EXPECT_EQ(device->read(buffer, 0, 1)[0], letter);
    const std::string flag = "-DLETTER=" + std::to_string(letter + 1);
    device->launch(device->compile(stamp, {}, flag.c_str()), 1, {whole});
    EXPECT_EQ(device->read(buffer, 0, 1)[0], letter + 1);
  }
}

TEST_P(OpenCl, AChangeToAnIncludedFileIsSeen) {
  const std::string file = testing::TempDir() + "assay-letter-" + std::to_string(getpid()) + ".h";
  const std::string source = "#include \"" + file + "\"\n" + stamp;
  for (const char letter : {'p', 'q'}) {
    std::ofstream(file) << "#define LETTER '" << letter << "'\n";
    device->launch(device->compile(source.c_str()), 1, {whole});
    EXPECT_EQ(device->read(buffer, 0, 1)[0], letter);
  }
  unlink(file.c_str());
}

TEST_P(OpenCl, SharedBytesAreALastArgument) {
  assay_kernel* reverse = device->compile(R"(
      __kernel void entry(__global char* text, __local char* shared) {
        shared[get_local_id(0)] = text[get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        text[get_local_id(0)] = shared[3 - get_local_id(0)];
      })");
  device->write(buffer, 0, "abcd");
  device->launch(reverse, 4, {whole}, 4);
  EXPECT_EQ(device->read(buffer, 0, 4), "dcba");
  EXPECT_THAT([&] { device->launch(reverse, 4, {whole}, facts()["shared_bytes"].count() + 1); },
              ThrowsMessage<Unsupported>(HasSubstr("local memory")));
}

TEST_P(OpenCl, AFailedBuildGivesTheLogWithTheFilesOwnLine) {
  EXPECT_THAT(
      [&] {
        device->compile("\n__kernel void entry() { oops; }", Value::Map{{"A", 1}});
      },
      ThrowsMessage<Failed>(AllOf(HasSubstr("mine.cl:2"), HasSubstr("oops"))));
  EXPECT_THAT([&] { device->compile("__kernel void other() {}"); },
              ThrowsMessage<Failed>(HasSubstr("no __kernel called \"entry\"")));
}

TEST_P(OpenCl, ALaunchThatDoesNotFitIsExplained) {
  assay_kernel* kernel = device->compile(stamp, Value::Map{{"LETTER", int{'x'}}});
  EXPECT_THAT([&] { device->launch(kernel, 1 << 20, {whole}); },
              ThrowsMessage<Unsupported>(HasSubstr("blocks of 1048576")));
  EXPECT_THAT(
      [&] {
        device->launch(kernel, 1, {whole, whole});
      },
      ThrowsMessage<Failed>(HasSubstr("has 1 parameters, and is given 2")));
}

TEST_P(OpenCl, FlushingLeavesBuffersAlone) {
  device->write(buffer, 0, "kept");
  call(device->ability<assay_flush>(ASSAY_FLUSH).flush, device->get());
  EXPECT_EQ(device->read(buffer, 0, 4), "kept");
}

TEST_P(OpenCl, TheTimerCoversEveryLaunchOfASpanAndNothingBeforeIt) {
  assay_kernel* slow = device->compile(spin);
  assay_kernel* quick = device->compile(stamp, Value::Map{{"LETTER", int{'x'}}});
  const auto launch = [&](const std::vector<assay_kernel*>& kernels) {
    return [=, this] {
      for (assay_kernel* kernel : kernels) device->launch(kernel, 1, {whole});
    };
  };
  launch({slow, quick})();
  const double inside =
      time_ns(*device, {.enqueue = launch({quick, slow, slow, slow, slow, quick})});
  const double before =
      time_ns(*device, {.prepare = launch({slow, slow, slow, slow}), .enqueue = launch({quick})});
  EXPECT_GT(inside, 2 * before);
}

TEST_P(OpenCl, TheHostsDelayIsTimedOnlyInAnOperationThatSynchronises) {
  assay_kernel* kernel = device->compile(stamp, Value::Map{{"LETTER", int{'x'}}});
  const auto dawdle = [&](bool synchronises) {
    return [&, synchronises] {
      device->launch(kernel, 1, {whole});
      if (synchronises) device->sync();
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      device->launch(kernel, 1, {whole});
    };
  };
  EXPECT_LT(time_ns(*device, {.enqueue = dawdle(false)}), 1e8);
  EXPECT_GT(time_ns(*device, {.enqueue = dawdle(true), .flags = ASSAY_OPERATION_SYNCHRONISES}),
            1e8);
}

TEST_P(OpenCl, AnOperationThatWaitsUnannouncedIsRefusedInsteadOfHanging) {
  EXPECT_THAT([&] { time_ns(*device, {.enqueue = [&] { device->sync(); }}); },
              ThrowsMessage<Unsupported>(HasSubstr("while the timer held it")));
}

}  // namespace
}  // namespace assay::test
