// The portable kernels on matrix units, under the real verifier: on the emulator, and on any card.
#include <algorithm>
#include <cstdlib>

#include <gmock/gmock.h>

#include "tests/plugins/backends/opencl/targets.hpp"

namespace assay::test {
namespace {

using Map = Value::Map;
using testing::HasSubstr;

Value tile(int m, int n, int k) { return Map{{"tile_m", m}, {"tile_n", n}, {"tile_k", k}}; }

Value merged(Value settings, const Map& more) {
  for (const auto& [name, value] : more) settings.set(name, value);
  return settings;
}

Target emulated(const std::string& architecture) {
  [[maybe_unused]] static const bool loaded =
      (load_plugin(build_folder() + "/tests/emulator/emulator.so"), true);
  const char* backend = architecture.starts_with("sm_") ? "emulated_cuda" : "emulated_hip";
  return targets_with(backend, "architecture", architecture).at(0);
}

TrialOutcome run(const Target& target, const char* workload, const Value& params,
                 const Value& knobs = {}) {
  return run_on(target,
                {.workload = workload, .params = params, .solution = "portable", .knobs = knobs});
}

/// The types in which a chip's `peak` runs on matrix units.
std::vector<std::string> peak_types(const Target& target) {
  const std::string name = target.facts["architecture"].text();
  if (name.starts_with("sm_")) {
    const int sm = std::stoi(name.substr(3));
    if (sm >= 80) return {"f16", "bf16", "tf32", "f64"};
    if (sm == 75) return {"f16"};
  }
  if (name == "gfx908") return {"f16", "bf16", "f32"};
  if (name == "gfx90a" || name == "gfx950") return {"f16", "bf16", "f32", "f64"};
  if (name == "gfx942") return {"f16", "bf16", "tf32", "f32", "f64"};
  if (name.starts_with("gfx11") || name.starts_with("gfx120")) return {"f16", "bf16"};
  return {};
}

/// Its parameter is the architecture to emulate, or "Card".
class OnMatrixUnits : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() != "Card") {
      target = emulated(GetParam());
      return;
    }
    for (const char* backend : std::vector<const char*>{GPU_BACKENDS}) {
      try {
        target = {backend, 0, devices_of(backend).at(0)};
        return;
      } catch (const Unavailable&) {
        continue;
      }
    }
    GTEST_SKIP() << "there is no GPU";
  }

  Target target;
};

using MatrixPeak = OnMatrixUnits;

TEST_P(MatrixPeak, IsRightInEachTypeThatTheChipHasAndSkippedInTheOthers) {
  for (const std::string dtype : {"f16", "bf16", "tf32", "f32", "f64"}) {
    const TrialOutcome outcome =
        run(target, "peak", Map{{"unit", "matrix"}, {"dtype", dtype}, {"n", 37}, {"steps", 3}});
    const bool has_it = std::ranges::count(peak_types(target), dtype) == 1;
    EXPECT_EQ(outcome.status, has_it ? "ok" : "skipped") << dtype << ": " << outcome.message;
    EXPECT_THAT(outcome.message, HasSubstr(has_it ? "" : "no matrix instruction for " + dtype));
  }
}

TEST(NarrowPeak, IsRightOnEachVendorsUnitsAndSkippedWhereThereIsNone) {
  for (const auto& [chip, dtype, status] : {std::tuple{"sm_80", "i8", "ok"},
                                            {"sm_90", "f8e4m3", "ok"},
                                            {"gfx90a", "i8", "ok"},
                                            {"gfx942", "i8", "ok"},
                                            {"sm_80", "f8e4m3", "skipped"},
                                            {"sm_90", "f4e2m1", "skipped"},
                                            {"gfx942", "f8e4m3", "skipped"}}) {
    const TrialOutcome outcome =
        run(emulated(chip), "peak", Map{{"dtype", dtype}, {"n", 37}, {"steps", 3}});
    EXPECT_EQ(outcome.status, status) << chip << " " << dtype << ": " << outcome.message;
  }
}

class MatrixProducts : public OnMatrixUnits {
 protected:
  void SetUp() override {
    OnMatrixUnits::SetUp();
    if (IsSkipped()) return;
    const std::string name = target.facts["architecture"].text();
    if (peak_types(target).empty() || name.starts_with("gfx1")) {
      GTEST_SKIP() << "the products do not use the matrix units of " << name;
    }
    if (name == "sm_75") bf16 = "f16";
    if (name == "gfx90a") f16 = "bf16";
  }

  void check(const char* workload, const Value& params, const Value& knobs = {}) {
    SCOPED_TRACE(settings_text(params) + settings_text(knobs));
    const TrialOutcome outcome = run(target, workload, params, knobs);
    EXPECT_EQ(outcome.status, "ok") << outcome.message;
    EXPECT_EQ(outcome.details["unit"], "matrix");
  }

  /// Each is the other type on a chip that has only one.
  const char* f16 = "f16";
  const char* bf16 = "bf16";
};

TEST_P(MatrixProducts, GemmIsRightInTheDefaultTileForEveryCountOfSlabs) {
  check("gemm", Map{{"dtype", bf16}, {"m", 131}, {"n", 136}, {"k", 40}});
  for (const int k : {8, 64, 168}) {
    check("gemm", Map{{"dtype", bf16}, {"m", 65}, {"n", 72}, {"k", k}});
  }
}

TEST_P(MatrixProducts, QuantisedOperandsAreWidenedOnTheirWayIn) {
  check("grouped_gemm",
        Map{{"dtype", bf16},
            {"b_dtype", "i4"},
            {"scale", "block"},
            {"scale_block", 32},
            {"groups", 3},
            {"m", 40},
            {"n", 24},
            {"k", 72}},
        tile(32, 32, 16));
  if (target.facts["architecture"] == "sm_75") return;  // It has no bf16.
  check("gemm", Map{{"dtype", "i8"}, {"m", 9}, {"n", 5}, {"k", 1100}}, tile(16, 16, 64));
}

TEST_P(MatrixProducts, GemmIsRightInEveryLayoutWhetherRowsAreAlignedOrNot) {
  for (const int layout : {0, 1, 2, 3}) {
    const Map base{{"dtype", layout % 3 == 0 ? f16 : bf16},
                   {"trans_a", layout / 2 == 1},
                   {"trans_b", layout % 2 == 1},
                   {"batch", 2}};
    const Value knobs = tile(layout < 2 ? 64 : 32, layout % 2 == 0 ? 16 : 64, 16 << layout % 3);
    const Map sizes{{"m", 72}, {"n", 40}, {"k", 56}, {"lda", 80}, {"ldb", 64}, {"ldd", 43}};
    check("gemm", merged(base, sizes), knobs);
    check("gemm", merged(base, {{"m", 1}, {"n", 1}, {"k", 1}}), knobs);
    check("gemm", merged(base, {{"m", 67}, {"n", 19}, {"k", 37}, {"lda", 72}}), knobs);
    check("gemm", merged(base, {{"m", 8}, {"n", 24}, {"k", 16}, {"lda", 20}, {"ldb", 28}}), knobs);
  }
}

TEST_P(MatrixProducts, GemmAppliesEveryTermOfItsFormula) {
  const Map sizes{{"m", 50}, {"n", 35}, {"k", 48}, {"alpha", 0.5}, {"beta", -2.0}};
  check("gemm",
        merged(sizes,
               {{"dtype", f16}, {"bias", "bf16"}, {"activation", "gelu"}, {"factor_dim", "m"}}));
  check("gemm",
        merged(sizes, {{"dtype", bf16},
                       {"out_dtype", "f32"},
                       {"bias", "f32"},
                       {"activation", "relu"},
                       {"factor_dim", "n"}}),
        tile(256, 32, 16));
}

TEST_P(MatrixProducts, GemmStaysWithinItsBoundOverALongSumThatIsTruncated) {
  check("gemm", Map{{"dtype", f16}, {"out_dtype", "f32"}, {"m", 9}, {"n", 8}, {"k", 8200}});
}

TEST_P(MatrixProducts, ConvolutionIsRightWhetherChannelsComeInEightsOrNot) {
  const Map base{{"batch", 2}, {"h", 9}, {"w", 7}, {"r", 3}, {"s", 2}, {"pad", 1}};
  check("conv2d", merged(base, {{"dtype", bf16}, {"c", 8}, {"k", 70}}));
  const Map spaced{{"dtype", f16}, {"groups", 2}, {"k", 38}, {"stride", 2}, {"dilation", 2}};
  // With 4 channels in a group, the filters' rows are aligned and the image's are not.
  for (const int group_c : {24, 4, 3}) {
    check("conv2d", merged(merged(base, spaced), {{"c", 2 * group_c}}), tile(32, 16, 32));
  }
}

Value attention(const char* dtype, int seq, int kv_seq, int head_dim, bool causal) {
  return Map{{"dtype", dtype}, {"batch", 1},       {"heads", 1},           {"kv_heads", 1},
             {"seq", seq},     {"kv_seq", kv_seq}, {"head_dim", head_dim}, {"causal", causal}};
}

TEST_P(MatrixProducts, AttentionIsRightInTheLargestTile) {
  check("attention", attention(bf16, 70, 100, 128, true), tile(128, 64, 16));
}

TEST_P(MatrixProducts, AttentionIsRightAtEveryEdgeOfItsMask) {
  for (const bool causal : {false, true}) {
    for (const auto& [seq, kv_seq] : {std::pair{1, 1}, {1, 33}, {32, 32}, {33, 47}, {49, 65}}) {
      check("attention", attention(f16, seq, kv_seq, 32, causal), tile(32, 16, 16));
    }
  }
}

TEST_P(MatrixProducts, AttentionIsRightWithSharedHeadsOfAnyWidth) {
  const Map heads{{"batch", 2}, {"heads", 4}, {"kv_heads", 2}};
  check("attention", merged(attention(bf16, 5, 40, 40, true), heads));
  check("attention", merged(attention(f16, 5, 19, 13, false), heads));
  check("attention", attention(bf16, 20, 35, 96, false));
  check("attention", attention(f16, 17, 35, 256, true));
}

std::string name_of(const testing::TestParamInfo<std::string>& each) { return each.param; }

INSTANTIATE_TEST_SUITE_P(Emulated, MatrixPeak,
                         testing::Values("sm_70", "sm_75", "sm_80", "sm_90", "gfx908", "gfx90a",
                                         "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201"),
                         name_of);
// The other chips differ from one of these in an instruction that `peak` runs too.
INSTANTIATE_TEST_SUITE_P(Emulated, MatrixProducts, testing::Values("sm_75", "sm_80", "gfx942"),
                         name_of);
INSTANTIATE_TEST_SUITE_P(Gpu, MatrixPeak, testing::Values("Card"), name_of);
INSTANTIATE_TEST_SUITE_P(Gpu, MatrixProducts, testing::Values("Card"), name_of);

Value small_gemm(const char* dtype) { return Map{{"dtype", dtype}, {"m", 24}, {"k", 104}}; }

TEST(MatrixUnits, AreLeftToTheVectorUnitsWhereTheyWouldBeInexactOrTheKnobsSaySo) {
  const auto unit = [](const char* chip, const char* workload, const Value& params,
                       const Value& knobs = {}) {
    const TrialOutcome outcome = run(emulated(chip), workload, params, knobs);
    EXPECT_EQ(outcome.status, "ok") << chip << ": " << outcome.message;
    return outcome.details["unit"].otherwise("").text();
  };
  EXPECT_EQ(unit("sm_90", "gemm", small_gemm("f32")), "vector");
  EXPECT_EQ(unit("sm_90", "gemm", merged(small_gemm("f16"), {{"acc_dtype", "f64"}})), "vector");
  EXPECT_EQ(unit("sm_90", "gemm", small_gemm("f16"), Map{{"tile_k", 8}}), "vector");
  EXPECT_EQ(unit("sm_90", "attention", attention("bf16", 3, 3, 264, false)), "vector");
  EXPECT_EQ(unit("sm_75", "gemm", small_gemm("bf16")), "vector");
  EXPECT_EQ(unit("gfx1100", "gemm", small_gemm("f16")), "vector");
  EXPECT_EQ(unit("gfx90a", "gemm", small_gemm("f16")), "vector");
  EXPECT_EQ(unit("gfx90a", "gemm", small_gemm("bf16")), "matrix");
  EXPECT_EQ(unit("gfx908", "gemm", small_gemm("bf16")), "matrix");
  EXPECT_EQ(unit("gfx950", "gemm", small_gemm("f16")), "matrix");
}

TEST(MatrixUnits, RefuseATileThatDoesNotFit) {
  const auto refusal = [](const Value& knobs) {
    const TrialOutcome outcome = run(emulated("gfx942"), "gemm", small_gemm("f16"), knobs);
    return outcome.status + ": " + outcome.message;
  };
  EXPECT_THAT(refusal(tile(256, 128, 64)), HasSubstr("skipped: the tile needs 96"));
  EXPECT_THAT(refusal(tile(256, 16, 8)), HasSubstr("skipped: a tile_k of 8 runs on the vector"));
}

TEST(Emulator, ShowsEachKindOfMistakeInAKernel) {
  const auto verdict = [](const char* chip, const char* edit) {
    setenv("EMULATOR_EDIT", edit, 1);
    const TrialOutcome outcome = run(emulated(chip), "gemm", small_gemm("bf16"), tile(32, 32, 16));
    unsetenv("EMULATOR_EDIT");
    return outcome.status + ": " + outcome.message;
  };
  using testing::StartsWith;
  EXPECT_THAT(verdict("sm_80", ""), StartsWith("ok"));
  EXPECT_THAT(verdict("sm_80", "s/<STAGES - 2>/<STAGES - 1>/"), StartsWith("wrong"));
  EXPECT_THAT(verdict("sm_80", "s/%4,%5,%6,%7/%4,%6,%5,%7/"), StartsWith("wrong"));
  EXPECT_THAT(verdict("sm_80", "s/\\.trans//"), StartsWith("wrong"));
  EXPECT_THAT(verdict("sm_80", "s/\\^ \\(within.row/^ 0 * (within.row/"), HasSubstr("bank"));
  EXPECT_THAT(verdict("sm_80", "s/inside \\? index_in/true ? index_in/"), HasSubstr("no tensor"));
  EXPECT_THAT(verdict("gfx942", "s/  BARRIER\\(\\);//"), StartsWith("wrong"));
}

}  // namespace
}  // namespace assay::test
