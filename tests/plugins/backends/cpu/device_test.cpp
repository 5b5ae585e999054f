#include <ctime>
#include <set>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <assay/abilities/copy.h>
#include <assay/abilities/flush.h>
#include <assay/abilities/memory.h>

#include "open_cpu.hpp"

namespace assay::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

template <class Task>
void run(const OpenCpu& cpu, uint32_t count, Task task) {
  const auto forward = [](void* own, uint32_t thread) { (*static_cast<Task*>(own))(thread); };
  cpu.ability<assay_threads>(ASSAY_THREADS).run(cpu.device, count, forward, &task);
}

TEST(CpuBackend, ListsOneDeviceWithItsSizes) {
  const Value::List devices = devices_of("cpu");
  ASSERT_EQ(devices.size(), 1);
  const Value& facts = devices[0];
  EXPECT_EQ(facts["kind"].text(), "cpu");
  EXPECT_EQ(facts["cpus"].count(), cpus_of().size());
  EXPECT_LE(facts["threads"].count(), facts["cpus"].count());
  EXPECT_LE(facts["compute_units"].count(), facts["cpus"].count());
  EXPECT_LE(facts["memory_bytes"].count(), sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  EXPECT_FALSE(facts.has("peak_gflops_f32"));
  EXPECT_THROW(OpenCpu(1, 1), Unavailable);
}

TEST(CpuBackend, KeepsToTheAffinityMaskThatItStartsWith) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // The mask is read once in a process.
  const auto keeps_to_the_last_cpu = [] {
    const int last = cpus_of().back();
    cpu_set_t mask{};
    CPU_SET(last, &mask);
    sched_setaffinity(0, sizeof mask, &mask);
    return devices_of("cpu")[0]["threads"] == Value(1) && OpenCpu(2).cpu_of(1) == last;
  };
  EXPECT_EXIT(_exit(keeps_to_the_last_cpu() ? 0 : 1), testing::ExitedWithCode(0), "");
}

TEST(CpuBackend, PinsEachThreadToItsOwnCpuAndFreesTheCallerAtTheEnd) {
  const std::vector<int> before = cpus_of();
  {
    const auto count = static_cast<uint32_t>(before.size());
    const OpenCpu cpu(count);
    std::vector<std::vector<int>> seen(count);
    run(cpu, count, [&](uint32_t thread) { seen[thread] = cpus_of(); });
    for (uint32_t thread = 0; thread < count; ++thread) {
      EXPECT_THAT(seen[thread], ElementsAre(cpu.cpu_of(thread)));
    }
    EXPECT_EQ(std::set(seen.begin(), seen.end()).size(), count);
    EXPECT_EQ(cpus_of(), seen[0]);
    EXPECT_EQ(devices_of("cpu")[0]["cpus"].count(), count);
  }
  EXPECT_EQ(cpus_of(), before);
}

TEST(CpuBackend, RunsATaskOnceOnEachThreadAskedForHoweverCrowded) {
  for (const uint32_t threads : {2U, 7U}) {
    const OpenCpu cpu(threads);
    std::vector<int> calls(threads);
    std::vector<int> expected(threads);
    for (uint32_t turn = 0; turn < 300; ++turn) {
      const uint32_t count = turn % threads + 1;
      if (turn % 50 == 1) usleep(2000);  // Long enough for the others to fall asleep.
      run(cpu, count, [&](uint32_t thread) { ++calls[thread]; });
      for (uint32_t thread = 0; thread < count; ++thread) ++expected[thread];
      ASSERT_EQ(calls, expected);
    }
  }
}

TEST(CpuBackend, IdleThreadsStopSpinning) {
  const OpenCpu cpu(2);
  clockid_t clock{};
  run(cpu, 2, [&](uint32_t thread) {
    if (thread == 1) pthread_getcpuclockid(pthread_self(), &clock);
  });
  const auto used_ns = [&] {
    timespec time{};
    EXPECT_EQ(clock_gettime(clock, &time), 0);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
  };
  const int64_t before = used_ns();
  usleep(200'000);
  EXPECT_LT(used_ns() - before, 20'000'000);
}

TEST(CpuBackend, WarnsOfMoreThreadsThanCpusAndRefusesNone) {
  const TrialOutcome outcome = run_trial({.workload = "vector_add",
                                          .params = Value::Map{{"n", 100'003}},
                                          .solution = "tuned",
                                          .threads = cpus_of().size() + 1});
  EXPECT_EQ(outcome.status, "ok") << outcome.message;
  EXPECT_THAT(outcome.warnings, Contains(HasSubstr("lower `threads`")));
  EXPECT_THROW(OpenCpu(0), Invalid);
}

TEST(CpuBackend, BuffersStartOnAPageAndKeepTheirBytesThroughCopiesAndFlushes) {
  OpenCpu cpu(3);
  for (const uint64_t bytes : {1U, 4097U, 5'000'011U}) {
    std::vector<uint8_t> pattern(bytes);
    for (size_t at = 0; at < bytes; ++at) pattern[at] = static_cast<uint8_t>(at % 251 + 1);
    assay_buffer* from = cpu.allocate(bytes + 3, ASSAY_PLACE_PINNED);
    assay_buffer* to = cpu.allocate(bytes + 5);
    call(cpu.backend.write, cpu.device, from, 3, pattern.data(), bytes);
    call(cpu.ability<assay_copy>(ASSAY_COPY).copy, cpu.device, to, 5, from, 3, bytes);
    call(cpu.ability<assay_flush>(ASSAY_FLUSH).flush, cpu.device);

    std::vector<uint8_t> copied(bytes);
    call(cpu.backend.read, cpu.device, to, 5, copied.data(), bytes);
    EXPECT_TRUE(copied == pattern) << bytes << " bytes";
    const void* address = cpu.ability<assay_native>(ASSAY_NATIVE).buffer(cpu.device, to);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(address) % 4096, 0);
    EXPECT_THROW(call(cpu.backend.read, cpu.device, to, 6, copied.data(), bytes), Failed);
  }
}

TEST(CpuBackend, RefusesABufferPastTheFreeMemoryBeforeTouchingIt) {
  OpenCpu cpu(1);
  uint64_t left = 0;
  call(cpu.ability<assay_memory>(ASSAY_MEMORY).free_bytes, cpu.device, &left);
  EXPECT_GT(left, 0);
  EXPECT_LE(left, devices_of("cpu")[0]["memory_bytes"].count());
  EXPECT_THAT([&] { cpu.allocate(uint64_t{1} << 50U); },
              ThrowsMessage<Unsupported>(HasSubstr("needs 1.00 PiB")));
  EXPECT_THROW(cpu.allocate(64, ASSAY_PLACE_PEER), Unsupported);
}

}  // namespace
}  // namespace assay::test
