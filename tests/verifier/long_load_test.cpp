// The verifier by itself, around a vector add that a test can tamper with.
#include <algorithm>
#include <cmath>

#include <gmock/gmock.h>

#include "host/verify/verifier.hpp"
#include "tests/support/printing.hpp"
#include "tests/support/rig.hpp"

namespace assay::host {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// The verifier only asks it to repack, which it does not.
constexpr assay_operation no_operation{.size = sizeof no_operation,
                                       .state = nullptr,
                                       .flags = 0,
                                       .enqueue = [](void*, const assay_sink*) { return ASSAY_OK; },
                                       .repack = nullptr,
                                       .metrics = nullptr,
                                       .destroy = nullptr};

class VectorAdd : public testing::Test {
 protected:
  enum : size_t { a, b, c };
  static constexpr uint64_t n = 300007;  // Several chunks, for several threads.

  VectorAdd() {
    for (const Tensor& tensor : problem.tensors())
      tensors.emplace_back(device, tensor, tensors.size());
    verifier.before_timing();
  }

  static assay_solution idle_solution() {
    assay_solution solution{};
    solution.create = [](void*, const assay_job*, const assay_value*, const assay_operation** made,
                         const assay_sink*) {
      *made = &no_operation;
      return ASSAY_OK;
    };
    return solution;
  }

  std::vector<float> read(size_t tensor) const {
    std::vector<float> values(n);
    tensors[tensor].read(0, std::as_writable_bytes(std::span(values)));
    return values;
  }
  void set(size_t tensor, uint64_t first, const std::vector<float>& values) const {
    const Tensor& placed = tensors[tensor].tensor();
    device.write(placed.buffer, placed.offset_bytes + first * sizeof(float),
                 std::as_bytes(std::span(values)));
  }
  void add() const {
    std::vector<float> sums = read(a);
    std::ranges::transform(sums, read(b), sums.begin(), std::plus());
    set(c, 0, sums);
  }

  Value dump_after_setting(size_t tensor, uint64_t index, float value) {
    add();
    set(tensor, index, {value});
    try {
      verifier.between_timings();
    } catch (const WrongAnswer& wrong) {
      return wrong.dump;
    }
    return {};
  }

  OpenDevice device{test::backend_named("cpu"), 0, test::devices_of("cpu").at(0)};
  Value params = Value::Map{{"n", n}, {"dtype", "f32"}};
  PosedProblem problem{test::workload_named("vector_add"), params};
  GuardedTensors tensors;
  ReadyOperation operation{idle_solution(), device, {params}, {}, {}};
  Verifier verifier{{problem, tensors, operation, [this] { add(); }, [](auto) {}}, 7, true};
};

TEST_F(VectorAdd, BetweenTimingsKeepsTheTimedInputsAndWantsANewAnswerEachTime) {
  const std::vector<float> timed = read(a);
  add();
  verifier.between_timings();
  EXPECT_TRUE(read(a) == timed);
  add();
  verifier.after_timing();
  EXPECT_FALSE(read(a) == timed);
  verifier.between_timings();
  EXPECT_TRUE(read(a) == timed);
  EXPECT_THAT([&] { verifier.between_timings(); },
              ThrowsMessage<WrongAnswer>(HasSubstr("c[0] was not written")));
}

TEST_F(VectorAdd, TheChecksumRepeatsAndShowsOneBitOrASwap) {
  add();
  const uint64_t first = verifier.checksum();
  const std::vector<float> sums = read(c);
  set(c, n - 1, {std::nextafter(sums[n - 1], 9.0F)});
  EXPECT_NE(verifier.checksum(), first);
  add();
  EXPECT_EQ(verifier.checksum(), first);
  set(c, 0, {sums[1], sums[0]});
  EXPECT_NE(verifier.checksum(), first);
}

TEST_F(VectorAdd, AWrongElementIsDumpedWithItsNeighboursAndItsInputs) {
  const Value::List dump = dump_after_setting(c, 100, -INFINITY).list();
  ASSERT_EQ(dump.size(), 3);
  EXPECT_EQ(dump[0]["name"], "c");
  EXPECT_EQ(dump[0]["first"], 92);
  EXPECT_EQ(dump[0]["values"].list().size(), 16);
  EXPECT_EQ(dump[0]["values"].list()[8], "-inf");
  EXPECT_EQ(dump[2]["name"], "b");
  EXPECT_EQ(dump[2]["values"].list()[8].real(), read(b)[100]);
}

TEST_F(VectorAdd, TheHostsOwnFindingsAreDumpedToo) {
  EXPECT_EQ(dump_after_setting(c, 2, NAN).list().at(0)["values"].list().at(2), "nan");
  EXPECT_EQ(dump_after_setting(c, n + 5, 0).list().at(0)["first"], n - 16);
  const Value changed = dump_after_setting(b, 50, 7).list().at(0);
  EXPECT_EQ(changed["name"], "b");
  EXPECT_EQ(changed["values"].list().at(8), 7.0);
}

}  // namespace
}  // namespace assay::host
