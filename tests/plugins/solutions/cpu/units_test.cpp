// The units for bf16, f16 and i8. These tests run twice: on those that the processor has, and with
// ASSAY_TEST_EMULATED naming a build of `tuned` in which all of x86's are emulated.
#include <cstdlib>
#include <ostream>

#include <gmock/gmock.h>

#include "draws.hpp"
#include "plugins/workloads/params/conv2d.hpp"

namespace assay::test {
namespace {

const char* const emulated_plugin = std::getenv("ASSAY_TEST_EMULATED");

void load_emulation() {
  [[maybe_unused]] static const bool once =
      emulated_plugin != nullptr && (load_plugin(emulated_plugin), true);
}

struct UnitCase {
  std::string isa;
  std::string dtype;
};

void PrintTo(const UnitCase& unit, std::ostream* out) { *out << unit.isa << "_" << unit.dtype; }

class TunedUnit : public testing::TestWithParam<UnitCase> {
 protected:
  void SetUp() override {
    load_emulation();
    const TrialOutcome outcome =
        run_trial(trial("gemm", Value::Map{{"m", 1}, {"dtype", GetParam().dtype}}, {}));
    if (emulated_plugin == nullptr && outcome.message.find("the knob isa ") != std::string::npos) {
      GTEST_SKIP() << "this processor lacks the unit";
    }
  }

  Trial trial(const char* workload, const Value& params, Value knobs) {
    knobs.set("isa", GetParam().isa);
    ++turn_;
    return {.workload = workload,
            .params = params,
            .solution = "tuned",
            .knobs = knobs,
            .threads = turn_ % 3 + 1,
            .seed = turn_};
  }

  /// At random, blocks so small that the problem has several.
  Value blocks(uint64_t columns, uint64_t depth) {
    if (draws.coin()) return {};
    return Value::Map{{"kc", depth > 16 ? 16 : 256}, {"nc", (columns + 2) / 3}};
  }
  Value gemm_blocks(const Value& params) {
    return blocks(params["n"].count(), params["k"].count());
  }

  const char* dtype() const { return GetParam().dtype.c_str(); }
  bool takes(const char* type) const { return GetParam().dtype == type; }

  Draws draws{GetParam().isa.size() * 8 + GetParam().dtype.size()};

 private:
  uint64_t turn_ = 0;
};

INSTANTIATE_TEST_SUITE_P(, TunedUnit,
                         testing::Values(UnitCase{"amx", "bf16"}, UnitCase{"amx", "f16"},
                                         UnitCase{"amx", "i8"}, UnitCase{"avx512bf16", "bf16"},
                                         UnitCase{"avx512vnni", "i8"}, UnitCase{"avxvnni", "i8"},
                                         UnitCase{"avx512", "i8"}, UnitCase{"avx2", "i8"},
                                         UnitCase{"ssse3", "i8"}),
                         testing::PrintToStringParamName());

TEST_P(TunedUnit, MultipliesRandomShapesInEveryLayout) {
  for (int draw = 0; draw < 10; ++draw) {
    Value params = draws.plain_gemm(dtype());
    params.set("batch", 1 + draw % 5 / 4);
    params.set("alpha", draws.one_of({1.0, 1.0, -3.0}));
    params.set("beta", draws.one_of({0.0, 0.0, 2.0}));
    if (draws.coin()) params.set("out_dtype", "f32");
    expect_right(trial("gemm", params, gemm_blocks(params)));
  }
}

TEST_P(TunedUnit, MultipliesWholeTilesWithOperandsAsTheyLie) {
  for (const bool trans_b : {false, true}) {
    const Value params =
        Value::Map{{"m", 64}, {"n", 96}, {"k", 320}, {"dtype", dtype()}, {"trans_b", trans_b}};
    EXPECT_EQ(expect_right(trial("gemm", params, Value::Map{{"kc", 64}})).details["method"],
              "tiles");
  }
}

TEST_P(TunedUnit, MultipliesTheQuantisedOperandsThatItCanHold) {
  for (int draw = 0; draw < 6; ++draw) {
    const char* a = takes("i8") ? draws.one_of({"i8", "i4"}) : dtype();
    const char* b = takes("i8") ? draws.one_of({"i8", "i4"}) : draws.narrow_dtype();
    if (takes("bf16") && draw % 2 == 0) a = b = draws.one_of({"f8e4m3", "f8e5m2", "f4e2m1"});
    Value params =
        draws.quantised_gemm(a, b, 9 + draws.upto(40), draws.size(80), 2 * draws.size(150));
    if (params["scale"] == "block" || params["a_scale"] == "block") {
      if (!takes("bf16")) params = draws.with_scales(params, "row");
      if (draw % 2 == 0) params.set("scale_dtype", "f8e8m0");
    }
    expect_right(trial("gemm", params, gemm_blocks(params)));
  }
}

class TunedFloatUnit : public TunedUnit {};

INSTANTIATE_TEST_SUITE_P(, TunedFloatUnit,
                         testing::Values(UnitCase{"amx", "bf16"}, UnitCase{"amx", "f16"},
                                         UnitCase{"avx512bf16", "bf16"}),
                         testing::PrintToStringParamName());

TEST_P(TunedFloatUnit, ConvolvesRandomShapes) {
  for (int done = 0; done < 8;) {
    const Value params = draws.conv2d(dtype());
    if (params["c"].count() + params["k"].count() <= 2 * params["groups"].count()) continue;
    const Conv2dParams conv(with_defaults("conv2d", params));
    expect_right(trial("conv2d", params, blocks(conv.group_filters(), conv.depth())));
    ++done;
  }
}

TEST_P(TunedUnit, MeasuresThePeakOfEachTypeThatItMultiplies) {
  std::vector<const char*> types{dtype()};
  if (takes("i8")) types.push_back("i4");
  if (takes("bf16")) types.insert(types.end(), {"f8e4m3", "f8e5m2", "f4e2m1"});
  for (const char* type : types) {
    expect_right(trial(
        "peak", Value::Map{{"dtype", type}, {"unit", "matrix"}, {"n", 19}, {"steps", 3}}, {}));
  }
}

Value default_isa(const char* dtype) {
  const Value params = Value::Map{{"m", 20}, {"dtype", dtype}};
  return expect_right({.workload = "gemm", .params = params, .solution = "tuned"}).knobs["isa"];
}

TEST(EmulatedUnits, AreChosenFastestFirstAndWithoutAmxIfLinuxRefusesIt) {
  if (emulated_plugin == nullptr) GTEST_SKIP() << "it is a part of the test tuned_emulated";
  load_emulation();
  for (const char* dtype : {"bf16", "f16", "i8", "f8e4m3"}) EXPECT_EQ(default_isa(dtype), "amx");
  EXPECT_NE(default_isa("f32"), "amx");
  setenv("ASSAY_TEST_REFUSE_AMX", "1", 1);
  EXPECT_EQ(default_isa("bf16"), "avx512bf16");
  EXPECT_EQ(default_isa("i8"), "avx512vnni");
  unsetenv("ASSAY_TEST_REFUSE_AMX");
}

}  // namespace
}  // namespace assay::test
