// What a long load asks of the verifier, and what it shows of a wrong answer.
#include <cmath>

#include <gmock/gmock.h>

#include "tests/support/printing.hpp"
#include "tests/verifier/vector_add.hpp"

namespace assay::host {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class LongLoad : public testing::Test, public VectorAdd {
 protected:
  LongLoad() : VectorAdd(300007) {}  // Several chunks, for several threads.

  Value dump_after_setting(size_t tensor, uint64_t index, float value) {
    add();
    set(tensor, index, {value});
    try {
      verifier.between_timings();
    } catch (const WrongAnswer& wrong) {
      return host::to_value(wrong.dump);
    }
    return {};
  }
};

TEST_F(LongLoad, BetweenTimingsKeepsTheTimedInputsAndWantsANewAnswerEachTime) {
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

TEST_F(LongLoad, TheChecksumRepeatsAndShowsOneBitOrASwap) {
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

TEST_F(LongLoad, AWrongElementIsDumpedWithItsNeighboursAndItsInputs) {
  const Value::List dump = dump_after_setting(c, 100, -INFINITY).list();
  ASSERT_EQ(dump.size(), 3);
  EXPECT_EQ(dump[0]["name"], "c");
  EXPECT_EQ(dump[0]["first"], 92);
  EXPECT_EQ(dump[0]["values"].list().size(), 16);
  EXPECT_EQ(dump[0]["values"].list()[8], "-inf");
  EXPECT_EQ(dump[0]["wrong"], 100);
  EXPECT_FLOAT_EQ(static_cast<float>(dump[0]["expected"].real()), read(a)[100] + read(b)[100]);
  EXPECT_EQ(dump[2]["name"], "b");
  EXPECT_FALSE(dump[2].has("wrong"));
  EXPECT_EQ(dump[2]["values"].list()[8].real(), read(b)[100]);
}

TEST_F(LongLoad, TheHostsOwnFindingsAreDumpedToo) {
  const Value nan = dump_after_setting(c, 2, NAN).list().at(0);
  EXPECT_EQ(nan["values"].list().at(2), "nan");
  EXPECT_FLOAT_EQ(static_cast<float>(nan["expected"].real()), read(a)[2] + read(b)[2]);
  const Value stray = dump_after_setting(c, n + 5, 0).list().at(0);
  EXPECT_EQ(stray["first"], n - 16);
  EXPECT_FALSE(stray.has("wrong")) << "the last element is right";
  const float given = read(b)[50];
  const Value changed = dump_after_setting(b, 50, 7).list().at(0);
  EXPECT_EQ(changed["name"], "b");
  EXPECT_EQ(changed["values"].list().at(8), 7.0);
  EXPECT_EQ(changed["expected"].real(), given);
}

}  // namespace
}  // namespace assay::host
