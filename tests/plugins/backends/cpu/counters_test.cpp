#include <array>
#include <cerrno>
#include <cstdio>
#include <ctime>
#include <functional>
#include <thread>

#include <gmock/gmock.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <assay/abilities/counters.h>

#include "common/words.hpp"
#include "host/registry/services.hpp"
#include "open_cpu.hpp"
#include "plugins/backends/cpu/perf_events.hpp"
#include "tests/support/printing.hpp"

namespace assay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Action = std::function<void()>;

void fault_pages(size_t count) {
  const auto page_bytes = static_cast<size_t>(getpagesize());
  auto* bytes = static_cast<char*>(mmap(nullptr, count * page_bytes, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  madvise(bytes, count * page_bytes, MADV_NOHUGEPAGE);
  for (size_t page = 0; page < count; ++page) bytes[page * page_bytes] = 1;
  munmap(bytes, count * page_bytes);
}

void use_cpu_for_5ms() {
  const auto used_ns = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
  };
  for (const auto start = used_ns(); used_ns() - start < 5'000'000;) continue;
}

/// The cpu device with two threads.
class Counted {
 public:
  Value count(std::vector<const char*> names, const Action& enqueue, const Action& prepare = {}) {
    std::array actions{prepare, enqueue};
    const auto before = [](void* both) -> assay_status {
      if (const Action& action = static_cast<Action*>(both)[0]) action();
      return ASSAY_OK;
    };
    const auto during = [](void* both) -> assay_status {
      static_cast<Action*>(both)[1]();
      return ASSAY_OK;
    };
    const assay_spans spans{sizeof spans, actions.data(), 8, 0, before, during};
    names.push_back(nullptr);
    return call(cpu_.ability<assay_counters>(ASSAY_COUNTERS).count, cpu_.device, names.data(),
                &spans);
  }

  void on_both_threads(Action action) {
    const auto task = [](void* context, uint32_t) { (*static_cast<Action*>(context))(); };
    cpu_.ability<assay_threads>(ASSAY_THREADS).run(cpu_.device, 2, task, &action);
  }

 private:
  OpenCpu cpu_{2};
};

class CpuCounters : public testing::Test, protected Counted {
 protected:
  void SetUp() override {
    try {
      count({"page_faults"}, [] {});
    } catch (const Unavailable& error) {
      GTEST_SKIP() << error.what();  // A container's usual rules forbid it.
    }
    host::take_plugin_warnings();
  }
};

TEST_F(CpuCounters, CountOneSpanOnEveryThreadAndNotItsPreparation) {
  const Value counts = count(
      {"page_faults", "Minor-Faults", "task_clock"},
      [&] {
        on_both_threads([] {
          fault_pages(100);
          use_cpu_for_5ms();
        });
      },
      [&] { on_both_threads([] { fault_pages(500); }); });
  EXPECT_NEAR(counts["page_faults"].real(), 200, 5);
  EXPECT_NEAR(counts["Minor-Faults"].real(), 200, 5);
  EXPECT_GT(counts["task_clock"].real(), 9.9e6);
}

TEST_F(CpuCounters, CountAThreadThatTheOperationStarts) {
  const Value counts = count({"page_faults"}, [] { std::thread(fault_pages, 300).join(); });
  EXPECT_NEAR(counts["page_faults"].real(), 300, 15);
}

TEST_F(CpuCounters, LeaveNoThreadSpinningWhileTheyCount) {
  const auto sleeps_of_other_thread = [&] {
    long sleeps = 0;
    on_both_threads([&] {
      rusage usage{};
      if (gettid() != getpid() && getrusage(RUSAGE_THREAD, &usage) == 0) sleeps = usage.ru_nvcsw;
    });
    return sleeps;
  };
  const long before = sleeps_of_other_thread();
  count({"page_faults"}, [&] {
    for (int task = 0; task < 10; ++task) {
      on_both_threads([] {});
      std::this_thread::sleep_for(std::chrono::microseconds(100));  // Less than it would spin.
    }
  });
  EXPECT_GT(sleeps_of_other_thread() - before, 40);
}

TEST_F(CpuCounters, CountContextSwitchesOrSayHowToPermitThem) {
  const Value counts = count({"context_switches", "page_faults"}, [] {
    for (int nap = 0; nap < 3; ++nap) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  });
  if (counts.has("context_switches")) {
    EXPECT_GE(counts["context_switches"].real(), 2);
  } else {
    EXPECT_THAT(host::take_plugin_warnings(), ElementsAre(HasSubstr("perf_event_paranoid=1")));
  }
}

TEST_F(CpuCounters, WarnOfANameThatIsUnknownAndCountTheRest) {
  EXPECT_THAT(keys_of(count({"cylces", "page_faults", "rxyz"}, [] {})), ElementsAre("page_faults"));
  EXPECT_THAT(host::take_plugin_warnings(),
              ElementsAre(HasSubstr("did you mean \"cycles\""), HasSubstr("\"rxyz\"")));
}

TEST_F(CpuCounters, CountInstructionsOrSayThatTheMachineHasNoCounters) {
  const auto million_turns = [] {
    for (int turn = 0; turn < 1'000'000; ++turn) asm volatile("");
  };
  const Value counts = count({"instructions", "task_clock"}, million_turns);
  if (counts.has("instructions")) {
    EXPECT_GT(counts["instructions"].real(), 2e6);
    EXPECT_LT(counts["instructions"].real(), 12e6);
    return;
  }
  const Words said = host::take_plugin_warnings();
  ASSERT_THAT(said, ElementsAre(HasSubstr("cannot count instructions: ")));
  if (said[0].find("no hardware counters") == std::string::npos) return;
  EXPECT_THAT(
      [&] {
        count({"cycles", "r00c0", "LLC-load-misses"}, million_turns);
      },
      testing::ThrowsMessage<Unavailable>(
          HasSubstr("cannot count cycles, r00c0, LLC-load-misses: this machine shows no")));
}

/// As a container's runtime does, for this process alone.
void forbid_perf_event() {
  std::array<sock_filter, 4> rules{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
  const sock_fprog program{rules.size(), rules.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

TEST(ForbiddenCpuCounters, SayHowToPermitThem) {
  const auto count = [] {
    forbid_perf_event();
    try {
      Counted().count({"cycles", "page_faults"}, [] {});
    } catch (const Unavailable& error) {
      std::fputs(error.what(), stderr);
    }
    _exit(0);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(count(), testing::ExitedWithCode(0),
              "cannot count cycles, page_faults: .*perf_event_paranoid=2.*PERFMON");
}

TEST(CounterPasses, SplitUntilTheyFitAndLeaveOutWhatNeverDoes) {
  using enum cpu::Event::Source;
  cpu::Events events{{"faults", software, 0, 100}, {"switches", scheduler, 0, 200}};
  for (uint64_t code = 0; code < 8; ++code) {
    events.push_back({"r" + std::to_string(code), hardware, 0, code});
  }
  const Value counts = cpu::count_in_groups(
      events, [](const cpu::Events& group) -> std::optional<std::vector<double>> {
        std::vector<double> numbers;
        for (const cpu::Event& event : group) {
          EXPECT_EQ(event.source, group.front().source);
          if (group.size() > 2 || event.name == "r4") return std::nullopt;
          numbers.push_back(static_cast<double>(event.config));
        }
        return numbers;
      });
  for (const cpu::Event& event : events) {
    EXPECT_EQ(counts[event.name], event.name == "r4" ? Value() : static_cast<double>(event.config));
  }
}

}  // namespace
}  // namespace assay::test
