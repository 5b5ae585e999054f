#include <chrono>
#include <numeric>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <assay/abilities/copy.h>
#include <assay/abilities/flush.h>

#include "open_device.hpp"

namespace assay::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using Bytes = std::vector<uint8_t>;

#define EXPECT_OUTCOME(statement, status, cause) \
  EXPECT_THAT(outcome_of([&] { statement; }), AllOf(StartsWith(status), HasSubstr(cause)))

Bytes counted_bytes(size_t count, uint8_t first) {
  Bytes bytes(count);
  std::iota(bytes.begin(), bytes.end(), first);
  return bytes;
}

struct Wgpu : testing::Test {
  Value facts = devices_of("wgpu").at(lavapipe_index());
  OpenDevice device;
  assay_buffer* buffer = device.allocate(1024);
  assay_argument word = part_of(buffer, 4);

  void copy(assay_buffer* to, uint64_t to_offset, assay_buffer* from, uint64_t bytes) const {
    call(device.ability<assay_copy>(ASSAY_COPY).copy, device.get(), to, to_offset, from, 0U, bytes);
  }
};

TEST_F(Wgpu, ListsASoftwareAdapterOnceAndAsACpu) {
  EXPECT_EQ(facts["kind"].text(), "cpu");
  EXPECT_THAT(facts["driver"].text(), HasSubstr("Mesa"));
  int namesakes = 0;
  for (const Value& other : devices_of("wgpu")) namesakes += other["name"] == facts["name"] ? 1 : 0;
  EXPECT_EQ(namesakes, 1);
  EXPECT_OUTCOME(OpenDevice(99), "unavailable", "no device 99");
}

TEST_F(Wgpu, BindsItsLargestBufferWholeAndSkipsALargerOne) {
  const uint64_t most = facts["max_buffer_bytes"].count();
  assay_buffer* largest = device.allocate(most);
  device.launch(device.compile(R"(
    @group(0) @binding(0) var<storage, read_write> x: array<u32>;
    @compute @workgroup_size(1) fn main() { x[arrayLength(&x) - 1] = 7; })"),
                {part_of(largest, most)});
  EXPECT_THAT(device.read(largest, 1, most - 4), ElementsAre(7));
  EXPECT_OUTCOME(device.allocate(most + 1), "unsupported", std::to_string(most));
}

TEST_F(Wgpu, WritesAndReadsAnyBytesInEachPlaceAndLeavesTheirNeighbours) {
  for (const uint32_t place : {ASSAY_PLACE_DEVICE, ASSAY_PLACE_PINNED, ASSAY_PLACE_PAGEABLE}) {
    assay_buffer* odd = device.allocate(15, place);
    Bytes expected(15);
    uint8_t first = 1;
    for (size_t offset = 0; offset < 5; ++offset) {
      for (const size_t length : {0, 1, 2, 4, 7, 11}) {
        const Bytes bytes = counted_bytes(length, first += 11);
        device.write(odd, offset, bytes);
        std::copy(bytes.begin(), bytes.end(), &expected[offset]);
        ASSERT_EQ(device.read<uint8_t>(odd, length, offset), bytes);
        ASSERT_EQ(device.read<uint8_t>(odd, 15), expected);
      }
    }
  }
  EXPECT_OUTCOME(device.read(buffer, 2, 1020), "invalid", "pass the end");
}

TEST_F(Wgpu, MovesMoreThanItStagesAtOnce) {
  std::vector<uint64_t> numbers((17U << 20U) / 8);
  std::iota(numbers.begin(), numbers.end(), 0x0102030405060708U);
  assay_buffer* large = device.allocate(18U << 20U);
  device.write(large, 3, numbers);
  EXPECT_TRUE(device.read<uint64_t>(large, numbers.size(), 3) == numbers);
}

TEST_F(Wgpu, CopiesBetweenAnyTwoPlacesThatItHas) {
  const auto places = {ASSAY_PLACE_DEVICE, ASSAY_PLACE_PINNED, ASSAY_PLACE_PAGEABLE};
  for (const uint32_t source : places) {
    for (const uint32_t target : places) {
      assay_buffer* from = device.allocate(16, source);
      assay_buffer* to = device.allocate(16, target);
      device.write<uint32_t>(from, 0, {1, 2, 3, 4});
      copy(to, 4, from, 8);
      EXPECT_THAT(device.read(to, 4), ElementsAre(0, 1, 2, 0)) << source << " to " << target;
    }
  }
  EXPECT_OUTCOME(copy(device.allocate(8), 0, buffer, 7), "unsupported", "multiples of 4");
  EXPECT_OUTCOME(copy(buffer, 8, buffer, 8), "unsupported", "within one buffer");
  EXPECT_OUTCOME(device.allocate(8, ASSAY_PLACE_PEER), "unsupported", "another device");
}

TEST_F(Wgpu, KeepsLaunchesCopiesAndWritesInOrder) {
  assay_kernel* count = device.compile(counting_kernel);
  assay_buffer* saved = device.allocate(8);
  device.launch(count, {word});
  copy(saved, 0, buffer, 4);
  device.launch(count, {word});
  device.write<uint32_t>(buffer, 0, {10});
  for (int i = 0; i < 17000; ++i) device.launch(count, {word}, i % 1000 == 0 ? 1 : 0);
  copy(saved, 4, buffer, 4);
  EXPECT_THAT(device.read(saved, 2), ElementsAre(1, 27));
}

TEST_F(Wgpu, BindsBuffersInOrderEvenUnusedAndTheScalarsLast) {
  assay_kernel* kernel = device.compile(R"(
    struct Scalars { add: u32, times: f64, less: i32 }
    /* @group(0) @binding(7) /* nested */ var<uniform> old: u32; */
    @binding(0) @group(0) var<storage> x: array<u32>;  // @binding(9)
    @group(0) @binding(1) var<storage, read> unused: array<u32>;
    @group( 0 ) @binding(2u) var< storage , read_write > y: array<u32>;
    @group(0) @binding(3) var<uniform> s: Scalars;
    @compute @workgroup_size(1) fn main() {
      y[0] = u32(f64(x[0] + s.add) * s.times) - u32(s.less);
    })");
  assay_buffer* x = device.allocate(1024);
  device.write<uint32_t>(x, 256, {5});
  const double times = 2.5;
  const int32_t less = 1;
  for (uint32_t add = 1; add < 140; add += 2) {  // More sets of arguments than it remembers.
    device.launch(kernel, {scalar(add), part_of(x, 4, 256), part_of(x, 4), scalar(times), word,
                           scalar(less)});
    ASSERT_THAT(device.read(buffer, 1), ElementsAre((5 + add) * 5 / 2 - 1));
  }
}

TEST_F(Wgpu, MakesConstantsOfDefinesAndKeepsDirectivesFirst) {
  const Value defines = Value::Map{{"BLOCK", 2}, {"HALF", 0.5}, {"WHOLE", 3.0},
                                   {"ON", true}, {"T", "u32"},  {"MORE", "BLOCK + 1"}};
  device.launch(device.compile(R"(diagnostic(off, derivative_uniformity);
    @group(0) @binding(0) var<storage, read_write> y: array<T>;
    @compute @workgroup_size(BLOCK) fn main(@builtin(local_invocation_index) i: u32) {
      if ON { y[i] = T(WHOLE / 2 / HALF) + i * MORE; }
    })",
                               defines),
                {part_of(buffer, 8)}, 1, 2);
  EXPECT_THAT(device.read(buffer, 2), ElementsAre(3, 6));
}

TEST_F(Wgpu, NamesTheUsersFileAndLineInACompileErrorAndGoesOn) {
  const Value defines = Value::Map{{"A", 1}, {"B", 2}};
  const std::string head = "@compute @workgroup_size(1)\nfn main() {\n";
  EXPECT_OUTCOME(device.compile(head + "  let x = nothing;\n}", defines), "failed",
                 "mine.wgsl:3:11");
  EXPECT_OUTCOME(device.compile(head + "  let x = 1u + true;\n}", defines), "failed", "mine.wgsl:");
  EXPECT_OUTCOME(device.compile("fn other() {}"), "failed", "no @compute function \"main\"");
  device.launch(device.compile(counting_kernel), {word});
  EXPECT_THAT(device.read(buffer, 1), ElementsAre(1));
}

TEST_F(Wgpu, RefusesArgumentsAndBlocksThatTheSourceDoesNotDeclare) {
  assay_kernel* count = device.compile(counting_kernel);
  EXPECT_OUTCOME(device.launch(count, {word, word}), "invalid", "declare 2 storage buffers");
  EXPECT_OUTCOME(device.launch(count, {word, scalar(1)}), "invalid", "one uniform");
  EXPECT_OUTCOME(device.launch(count, {word}, 1, 64), "invalid", "@workgroup_size(1, 1, 1)");
  EXPECT_OUTCOME(device.launch(count, {part_of(buffer, 4, 4)}), "failed", "alignment");
  const std::string rest = " var<storage> x: u32; @compute @workgroup_size(1) fn main() {}";
  EXPECT_OUTCOME(device.compile("@group(0) @binding(1)" + rest), "invalid", "no @binding(0)");
  EXPECT_OUTCOME(device.compile("@group(1) @binding(0)" + rest), "invalid", "@group(0)");
  EXPECT_OUTCOME(device.compile("@group(0) @binding(0 + 0)" + rest), "invalid", "plain number");
}

TEST_F(Wgpu, ReportsAnInvalidDispatchWhenItIsWaitedForAndGoesOn) {
  device.launch(device.compile(R"(
    @group(0) @binding(0) var<storage, read_write> y: array<u32, 64>;
    @compute @workgroup_size(1) fn main() { y[63] = 1; })"),
                {word});
  EXPECT_OUTCOME(device.sync(), "failed", "256");
  device.launch(device.compile(counting_kernel), {word});
  EXPECT_THAT(device.read(buffer, 1), ElementsAre(1));
}

TEST_F(Wgpu, NamesTheLimitThatALaunchPasses) {
  assay_kernel* count = device.compile(counting_kernel);
  const uint64_t grid = facts["max_grid"].count();
  EXPECT_OUTCOME(device.launch(count, {word}, grid + 1), "unsupported", std::to_string(grid));
  EXPECT_OUTCOME(device.launch(count, {word}, 1, 1, 16), "unsupported", "var<workgroup>");
  EXPECT_OUTCOME(device.compile("@compute @workgroup_size(64, 64) fn main() {}"), "unsupported",
                 std::to_string(facts["max_block_threads"].count()));
}

TEST_F(Wgpu, StatesTheTurnsAfterWhichLavapipeStillFinishesALoop) {
  const auto turns = static_cast<uint32_t>(facts["max_loop_iterations"].count() - 1);
  device.launch(device.compile(R"(
    @group(0) @binding(0) var<storage, read_write> y: array<u32>;
    @group(0) @binding(1) var<uniform> turns: u32;
    @compute @workgroup_size(1) fn main() { for (var i = 0u; i < turns; i++) { y[0] += 1; } })"),
                {word, scalar(turns)});
  EXPECT_THAT(device.read(buffer, 1), ElementsAre(turns));
}

TEST_F(Wgpu, FlushesWithoutChangingABuffer) {
  device.write(buffer, 0, counted_bytes(1024, 1));
  call(device.ability<assay_flush>(ASSAY_FLUSH).flush, device.get());
  EXPECT_EQ(device.read<uint8_t>(buffer, 1024), counted_bytes(1024, 1));
}

struct WgpuTimer : Wgpu {
  assay_kernel* busy = device.compile(R"(
    @group(0) @binding(0) var<storage, read_write> y: array<u32>;
    @compute @workgroup_size(64) fn main() {
      var x = y[0];
      for (var i = 0u; i < 20000; i++) { x = x * x + i; }
      y[0] = x;
    })");

  void work() { device.launch(busy, {word}, 4, 64); }

  /// The greatest share of the wall clock's time that the timer saw. A busy machine only lowers
  /// it, so a few tries find what a quiet one would.
  double share_of_wall(const std::function<void()>& enqueue) {
    double best = 0;
    for (int tries = 0; tries < 50 && best < 0.9; ++tries) {
      const auto start = std::chrono::steady_clock::now();
      const double time_ns = device.time_ns(enqueue);
      const std::chrono::duration<double, std::nano> wall =
          std::chrono::steady_clock::now() - start;
      best = std::max(best, time_ns / wall.count());
    }
    return best;
  }
};

TEST_F(WgpuTimer, AgreesWithTheWallClockOverSeveralLaunches) {
  const auto launches = [&] {
    for (int i = 0; i < 4; ++i) work();
  };
  EXPECT_THAT(share_of_wall(launches), AllOf(testing::Ge(0.9), testing::Le(1.0)));
}

TEST_F(WgpuTimer, SpansCopiesAndWaitsBetweenLaunches) {
  assay_buffer* other = device.allocate(4);
  const auto interrupted = [&] {
    work();
    copy(other, 0, buffer, 4);
    work();
    device.sync();
    work();
    work();
  };
  EXPECT_THAT(share_of_wall(interrupted), AllOf(testing::Ge(0.9), testing::Le(1.0)));
}

TEST_F(WgpuTimer, LeavesOutWhatPreparesASpan) {
  const auto launch = [&] { work(); };
  double prepared_ns = 1e18;
  double timed_ns = 1e18;
  for (int tries = 0; tries < 10; ++tries) {
    prepared_ns = std::min(prepared_ns, device.time_ns([] {}, launch));
    timed_ns = std::min(timed_ns, device.time_ns(launch));
  }
  EXPECT_LT(prepared_ns, timed_ns / 4);
}

}  // namespace
}  // namespace assay::test
