// What the cuda and hip backends do on any device: on the mock driver, and on a real card.
#include <thread>

#include <assay/solution.h>

#include "card.hpp"
#include "platform.hpp"

namespace assay::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::Gt;

std::string pattern(size_t length) {
  std::string bytes(length, '\0');
  char* byte = bytes.data();
  for (size_t at = 0; at < length; ++at) byte[at] = static_cast<char>(at % 251);
  return bytes;
}

class Backend : public OnPlatform {
 protected:
  /// The mock's clock is scripted, so there the time is known. A real one need only be positive.
  testing::Matcher<double> lasts(int commands) const {
    if (mock == nullptr) return Gt(0.0);
    return testing::DoubleNear(commands * MockDriver::work_ns, 1);
  }
  const char* backend = GetParam().backend;
};

TEST_P(Backend, ReadsBackWhatWasWrittenInEachPlaceAcrossTheWholeRing) {
  Card card(backend);
  const std::string bytes = pattern((9 << 20) + 13);
  for (const uint32_t place : {ASSAY_PLACE_DEVICE, ASSAY_PLACE_PAGEABLE, ASSAY_PLACE_PINNED}) {
    assay_buffer* buffer = card.allocate(bytes.size() + 8, place);
    card.write(buffer, 0, "<<<");
    card.write(buffer, 3 + bytes.size(), ">>>>>");
    card.write(buffer, 3, bytes);
    card.write(buffer, 5, "");
    EXPECT_TRUE(card.read(buffer, 1, bytes.size() + 3) == "<<" + bytes + ">") << place;
    EXPECT_THAT([&] { card.read(buffer, 9, bytes.size()); }, Refuses<Failed>("outside a buffer"));
  }
}

TEST_P(Backend, ReadsAndWritesFromThreadsThatHaveNoContext) {
  Card card(backend);
  assay_buffer* buffer = card.allocate(4);
  std::thread([&] { EXPECT_NO_THROW(card.write(buffer, 0, "abcd")); }).join();
  std::thread([&] { EXPECT_EQ(card.read(buffer, 1, 2), "bc"); }).join();
}

TEST_P(Backend, CopiesBetweenPlacesInOrder) {
  Card card(backend);
  assay_buffer* last = card.allocate(1000, ASSAY_PLACE_PAGEABLE);
  card.write(last, 0, pattern(1000));
  for (const uint32_t place : {ASSAY_PLACE_DEVICE, ASSAY_PLACE_DEVICE, ASSAY_PLACE_PINNED,
                               ASSAY_PLACE_DEVICE, ASSAY_PLACE_PAGEABLE}) {
    assay_buffer* next = card.allocate(1000, place);
    card.copy(next, 0, last, 1000);
    last = next;
  }
  EXPECT_EQ(card.read(last, 0, 1000), pattern(1000));
}

TEST_P(Backend, CopiesToAPeerAndStaysOnItsOwnDevice) {
  if (devices.size() < 2) GTEST_SKIP() << "this needs a second GPU";
  Card card(backend);
  assay_buffer* far = nullptr;
  try {
    card.allocate(8, ASSAY_PLACE_PEER, 1);
    far = card.allocate(8, ASSAY_PLACE_PEER, 1);
  } catch (const Unsupported& apart) {
    if (mock != nullptr) throw;
    GTEST_SKIP() << apart.what();
  }
  assay_buffer* near = card.allocate(4);
  card.write(near, 0, "abcd");
  card.write(far, 0, "12345678");
  card.copy(far, 2, near, 4);
  EXPECT_EQ(card.read(far, 0, 8), "12abcd78");
}

TEST_P(Backend, SkipsWhatDoesNotFitAndSaysWhatIsFree) {
  Card card(backend);
  const uint64_t all = devices[0]["memory_bytes"].count();
  EXPECT_THAT(card.free_bytes(), AllOf(Gt(0U), testing::Lt(all)));
  EXPECT_THAT([&] { card.allocate(2 * all); }, Refuses<Unsupported>("is free"));
  EXPECT_NO_THROW(card.allocate(1 << 20));
}

TEST_P(Backend, LaunchesATemplateOnAPartOfABuffer) {
  Card card(backend);
  assay_buffer* out = card.allocate(256 + 4 * 192);
  card.write(out, 252, std::string(4, '\0'));
  card.launch(card.compile(), out, 1000, {.grid = {3, 1, 1}}, 256);
  EXPECT_EQ(card.read_number(out, 252), 0U);
  EXPECT_EQ(card.read_number(out, 256), 1000U);
  EXPECT_EQ(card.read_number(out, 256 + 4 * 191), 1191U);
}

TEST_P(Backend, MakesMacrosOfDefinesAndReportsErrorsAtTheSourcesOwnLines) {
  Card card(backend);
  const std::string source = R"(static_assert(N == -3 && ON && HALF / 2 == 0.5, "");
      static_assert(sizeof(TYPE) == 8, "");
      __global__ void plain() {})";
  Value defines = Value::Map{{"N", -3}, {"ON", true}, {"HALF", 1.0}, {"TYPE", "unsigned long"}};
  EXPECT_NO_THROW(card.compile(source, "plain", defines));
  EXPECT_THAT([&] { card.compile(source, "absent", defines); }, Refuses<Failed>("absent"));
  defines.set("TYPE", "char");
  EXPECT_THAT([&] { card.compile(source, "plain", defines); },
              testing::ThrowsMessage<Failed>(testing::ContainsRegex("mine.cu[(:]2[):]")));
}

TEST_P(Backend, NamesTheLimitThatALaunchPasses) {
  Card card(backend);
  assay_kernel* kernel = card.compile();
  assay_buffer* out = card.allocate(256);
  const auto launching = [&](const Shape& shape) {
    return [=, &card] { card.launch(kernel, out, 7, shape); };
  };
  const uint64_t shared = devices[0]["shared_bytes"].count();
  EXPECT_THAT(launching({.grid = {1ULL << 32U, 1, 1}}), Refuses<Unsupported>("blocks in x"));
  EXPECT_THAT(launching({.block = {64, 32, 1}}), Refuses<Unsupported>("limit of 1024"));
  EXPECT_THAT(launching({.shared_bytes = shared + 1}),
              Refuses<Unsupported>(std::to_string(shared)));
  EXPECT_THAT(launching({.grid = {1, 0, 1}}), Refuses<Invalid>("at least 1"));
  EXPECT_THAT([&] { card.launch(kernel, card.allocate(256, ASSAY_PLACE_PAGEABLE), 0); },
              Refuses<Unsupported>("pageable"));
  launching({.shared_bytes = shared})();
  EXPECT_EQ(card.read_number(out, 4), 8U);
}

TEST_P(Backend, TimesTheWorkButNotTheFlushNorASlowHost) {
  Card card(backend);
  assay_kernel* kernel = card.compile();
  assay_buffer* out = card.allocate(256, ASSAY_PLACE_PINNED);
  constexpr std::chrono::milliseconds dawdling(100);
  const auto enqueue = [&] {
    card.launch(kernel, out, 1);
    std::this_thread::sleep_for(dawdling);
    card.launch(kernel, out, 2);
  };
  const auto flush = [&] { card.flush(); };
  const double half_ns = 0.5e6 * dawdling.count();
  EXPECT_THAT(card.time("events", enqueue, flush), Each(AllOf(lasts(2), testing::Lt(half_ns))));
  EXPECT_THAT(card.time("ungated", enqueue, flush),
              Each(Gt(mock != nullptr ? MockDriver::distraction_ns : half_ns)));
  if (mock != nullptr) {
    EXPECT_GE(mock->flushed_bytes, 6 * 2 * MockDriver::cache_bytes);
  }
}

TEST_P(Backend, GatesMoreLaunchesThanAQueueHolds) {
  Card card(backend);
  assay_kernel* kernel = card.compile();
  assay_buffer* out = card.allocate(256);
  constexpr int launches = 3000;
  const auto enqueue = [&] {
    for (uint32_t first = 1; first <= launches; ++first) card.launch(kernel, out, first);
  };
  EXPECT_THAT(card.time("events", enqueue), Each(lasts(launches)));
  EXPECT_EQ(card.read_number(out, 0), launches);
}

TEST_P(Backend, DoesNotGateAnOperationThatWaitsForTheDevice) {
  Card card(backend);
  assay_buffer* near = card.allocate(256);
  assay_buffer* pageable = card.allocate(256, ASSAY_PLACE_PAGEABLE);
  const auto nothing = [] {};
  const auto waits = Refuses<Unsupported>("cannot be held behind a gate");
  EXPECT_THAT([&] { card.time("events", nothing, nothing, ASSAY_OPERATION_SYNCHRONISES); }, waits);
  EXPECT_THAT([&] { card.time("events", [&] { card.sync(); }); }, waits);
  const auto fetch = [&] { card.copy(pageable, 0, near, 256); };
  EXPECT_THAT([&] { card.time("events", fetch); }, waits);
  EXPECT_THAT(card.time("ungated", fetch), Each(Gt(0.0)));
}

TEST_P(Backend, GivesNoTimeWhenTheGateTimesOutAndWorksAfterwards) {
  Card card(backend);
  assay_kernel* kernel = card.compile();
  assay_buffer* out = card.allocate(256);
  // Freeing device memory waits for the device, unknown to the backend's timer.
  const auto frees = [&] { card.release(card.allocate(256)); };
  EXPECT_THAT([&] { card.time("events", frees); }, Refuses<Unsupported>("timed out"));
  EXPECT_THAT(card.time("events", [&] { card.launch(kernel, out, 0); }), Each(lasts(1)));
}

TEST_P(Backend, OpensTheGateWhenTheOperationFails) {
  Card card(backend);
  assay_kernel* kernel = card.compile();
  assay_buffer* out = card.allocate(256);
  EXPECT_THROW(card.time("events", [] { throw Failed("no"); }), Failed);
  EXPECT_THAT(card.time("events", [&] { card.launch(kernel, out, 0); }), Each(lasts(1)));
}

TEST_P(Backend, LetsTheAutomaticTimerFallBackWithAWarningForPageableMemoryOnly) {
  for (const std::string memory : {"pinned", "pageable"}) {
    const TrialOutcome outcome = run_trial(
        {.workload = "transfer",
         .params = Value::Map{{"bytes", 100'003}, {"direction", "d2h"}, {"memory", memory}},
         .solution = "portable",
         .backend = backend,
         .cold = true});
    ASSERT_EQ(outcome.status, "ok") << outcome.message;
    const bool pageable = memory == "pageable";
    const auto warns = testing::Contains(testing::HasSubstr("behind a gate"));
    EXPECT_EQ(outcome.timer, pageable ? "ungated" : "events");
    EXPECT_EQ(testing::Matches(warns)(outcome.warnings), pageable);
  }
}

INSTANTIATE_TEST_SUITE_P(Mock, Backend,
                         testing::Values(Platform{"cuda", "cuda", true},
                                         Platform{"hip_on_cuda", "hip", true, true}),
                         platform_name);
INSTANTIATE_TEST_SUITE_P(Gpu, Backend,
                         testing::Values(Platform{"cuda", "cuda"}, Platform{"hip", "hip"},
                                         Platform{"hip_on_cuda", "hip", false, true}),
                         platform_name);

}  // namespace
}  // namespace assay::test
