#include <array>

#include <gmock/gmock.h>

#include <assay/dtype.hpp>
#include <assay/tensor.hpp>

#include "common/text.hpp"

namespace assay {
namespace {

using testing::ElementsAre;

TEST(Values, CrossTheAbiUnchanged) {
  const Value value =
      Value::Map{{"list", Value::List{true, -1, UINT64_MAX, 0.5, "text", {}, Value::List{}}},
                 {"map", Value::Map{{"inner", Value::Map{}}}}};
  EXPECT_TRUE(copy_of(ValueView(value).get()) == value);
}

TEST(Structs, AreReadNoFurtherThanTheirSize) {
  assay_value older{
      offsetof(assay_value, real), ASSAY_VALUE_REAL, nullptr, 7, 2.5, nullptr, nullptr};
  EXPECT_EQ(whole(&older).integer, 7);
  EXPECT_EQ(whole(&older).real, 0);
  struct {
    assay_value value;
    uint64_t later;
  } newer{older, 1};
  newer.value.size = sizeof newer;
  EXPECT_EQ(whole(&newer.value).real, 2.5);
}

TEST(Values, WhoseSizeEndsBeforeTheirContentAreRefusedAndNotReadAsZero) {
  assay_value item{0, ASSAY_VALUE_REAL, nullptr, 0, 2.5, nullptr, nullptr};
  const std::array<const assay_value*, 2> items{&item, nullptr};
  const assay_value list{sizeof list, ASSAY_VALUE_LIST, nullptr, 0, 0, nullptr, items.data()};
  const auto given = [&] {
    return call([&](const assay_sink* sink) -> assay_status {
      sink->give(sink->context, &list);
      return ASSAY_OK;
    });
  };
  for (const uint64_t size : {uint64_t{0}, sizeof(void*), offsetof(assay_value, real)}) {
    item.size = size;
    EXPECT_THAT(given, testing::ThrowsMessage<Failed>(testing::HasSubstr("to its sizeof"))) << size;
  }
  item.size = offsetof(assay_value, text);
  EXPECT_EQ(given().list().at(0).real(), 2.5);
}

TEST(Errors, KeepTheirKindAndCauseAcrossTheAbi) {
  const auto across = [](auto thrown) {
    call([&](const assay_sink* sink) { return guarded(sink, [&] { throw thrown; }); });
  };
  EXPECT_THAT([&] { across(Unsupported("too large")); },
              testing::ThrowsMessage<Unsupported>("too large"));
  EXPECT_THAT([&] { across(std::bad_alloc()); },
              testing::ThrowsMessage<Failed>("out of host memory"));
  EXPECT_THROW(across(42), Failed);
}

/// Every finite value comes back the same, and each point halfway between two goes to the even one.
template <class Half>
void expect_nearest_even(uint16_t infinity) {
  Half low;
  Half high;
  for (uint16_t bits = 0; bits + 1 < infinity; ++bits) {
    low.bits = bits;
    high.bits = bits + 1;
    const auto middle = static_cast<float>((double{float{low}} + float{high}) / 2);
    ASSERT_EQ(Half(-float{low}).bits, bits | 0x8000);
    ASSERT_EQ(Half(middle).bits, bits + bits % 2);
    ASSERT_EQ(Half(std::nextafter(middle, 0.0F)).bits, bits);
    ASSERT_EQ(Half(std::nextafter(middle, INFINITY)).bits, bits + 1);
  }
  EXPECT_EQ(Half(INFINITY).bits, infinity);
  EXPECT_TRUE(std::isinf(float{Half(3.4e38F)}));
  EXPECT_TRUE(std::isnan(float{Half(NAN)}));
}

TEST(Halves, RoundToNearestEven) {
  expect_nearest_even<Float16>(0x7c00);
  expect_nearest_even<BFloat16>(0x7f80);
  EXPECT_EQ(Float16(65504.0F).bits, 0x7bff);
  EXPECT_EQ(Float16(0x1p-24F).bits, 1);
  EXPECT_EQ(BFloat16(1.0F).bits, 0x3f80);
}

TEST(Types, EachHasTheSizeAndRoundoffOfWhatStoresIt) {
  for (const auto& [name, dtype] : dtype_names) {
    SCOPED_TRACE(name);
    EXPECT_EQ(dtype_name(dtype_named(name)), name);
    EXPECT_EQ(with_type(dtype, [](auto stored) { return sizeof stored; }), dtype_bytes(dtype));
    const Precision precision = precision_of(dtype);
    EXPECT_EQ(precision.roundoff == 0, name.find('f') == std::string_view::npos);
    if (precision.roundoff == 0) continue;
    EXPECT_EQ(rounded(dtype, 1 + precision.roundoff), 1);
    EXPECT_GT(rounded(dtype, 1 + 2 * precision.roundoff), 1);
    EXPECT_EQ(rounded(dtype, precision.largest), precision.largest);
  }
}

TEST(Types, OutsideTheTableHaveNoPrecision) {
  constexpr assay_dtype complex64 = ASSAY_DTYPE(5U, 64U);
  EXPECT_THROW(precision_of(complex64), Unsupported);
  EXPECT_THROW(rounded(complex64, 1), Unsupported);
}

TEST(Tensors, KnowTheirExtentAndRefuseToOverflow) {
  const Tensor tensor = make_tensor("d", ASSAY_ROLE_OUT, ASSAY_F16, {2, 3, 4}, 10);
  EXPECT_EQ(extent_bytes(tensor), 2 * 54);
  EXPECT_EQ(element_name(tensor, 17), "d[1, 1, 1]");
  EXPECT_THROW(make_tensor("d", ASSAY_ROLE_OUT, ASSAY_F32, {1ULL << 31U, 1ULL << 31U}), Invalid);
}

TEST(Text, HasThreeDigitsInASensibleUnit) {
  EXPECT_EQ(time_text(0.5), "0.500 ns");
  EXPECT_EQ(time_text(99.96), "100 ns");
  EXPECT_EQ(time_text(999.7), "1.00 us");
  EXPECT_EQ(time_text(12'345'678), "12.3 ms");
  EXPECT_EQ(time_text(4e12), "4000 s");
  EXPECT_EQ(bytes_text(3 << 29), "1.50 GiB");
}

TEST(Text, OfANumberIsPlainAndExact) {
  EXPECT_EQ(number_text(1e5), "100000");
  EXPECT_EQ(number_text(-0.0001), "-0.0001");
  EXPECT_EQ(number_text(1e300), "1e+300");
}

TEST(Text, CannotSteerATerminal) {
  EXPECT_EQ(printable("Gr\u00f6\u00dfe \u4e2d"), "Gr\u00f6\u00dfe \u4e2d");
  EXPECT_EQ(printable("\033[2J\n\xff\xc2\x9b\xe4\xb8"), R"(\x1b[2J\x0a\xff\xc2\x9b\xe4\xb8)");
}

TEST(Text, WrapsAtSpacesAndWithinLongWords) {
  EXPECT_THAT(wrapped("one two three\nabcdefghij", 7),
              ElementsAre("one two", "three", "abcdefg", "hij"));
  EXPECT_THAT(wrapped("\u4e2d\u4e2d\u4e2d", 4), ElementsAre("\u4e2d\u4e2d", "\u4e2d"));
}

}  // namespace
}  // namespace assay
