// Honest kernels and known shortcuts of quantised and grouped GEMMs, run through the real program.
// ASSAY_TEST_SEEDS=N tries each with N seeds.
#include "kernels/quantised.h"

#include <cstdlib>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/program.hpp"

namespace assay::test {
namespace {

#define NAME_OF_QUANTISED(habit) #habit,
constexpr std::array quantised_habit_names{EACH_QUANTISED_HABIT(NAME_OF_QUANTISED)};

/// An argument: the place of the parameter's value among the choices.
std::string choice_argument(const std::string& parameter, const std::string& choices) {
  std::string text = "\"u32:";
  const Words words = split(choices, ' ');
  for (size_t at = 0; at < words.size(); ++at)
    text += fmt::format("{} == '{}' ? {} : ", parameter, words[at], at);
  return text + "99\", ";
}

std::string quantised_suite(const std::string& params, const std::vector<QuantisedHabit>& habits,
                            uint64_t seed) {
  const bool is_grouped = params.find("groups") != std::string::npos;
  std::string args = fmt::format(
      "a, b, 'a_scales?', 'b_scales?', 'offsets?', 'c?', 'bias?', 'factor?', d, 'i64:{}', 'i64:m', "
      "'i64:n', 'i64:k', "
      "'i64:scale_block', ",
      is_grouped ? "groups" : "1");
  for (const char* type : {"dtype", "b_dtype", "scale_dtype", "out_dtype"})
    args += choice_argument(type, "f32 bf16 i32 i8 i4 f8e4m3 f8e5m2 f4e2m1 f8e8m0");
  for (const char* scale : {"a_scale", "scale"})
    args += choice_argument(scale, "none tensor row block");
  std::string text = fmt::format(
      "seed: {}\nceilings: false\nwarmup: {{iterations: 0, min_time: 0}}\n"
      "measure: {{iterations: 2, batch: 1, rounds: 1}}\nbenchmarks:\n- workload: {}\n  params: "
      "{}\n  solutions:\n",
      seed, is_grouped ? "grouped_gemm" : "gemm", params);
  for (const QuantisedHabit habit : habits) {
    text += fmt::format("  - {{name: {}, source: '" KERNELS
                        "/quantised.c', entry: product, flags: [-O2], args: ['u32:{}', {}]}}\n",
                        quantised_habit_names.at(habit), static_cast<int>(habit), args);
  }
  return text;
}

/// On each of the problems, the honest habits must pass and the others be wrong.
void judge_quantised(const std::string& params, std::vector<QuantisedHabit> habits) {
  habits.insert(habits.begin(), {scales_each_value, scales_each_block});
  const char* seeds = std::getenv("ASSAY_TEST_SEEDS");
  for (uint64_t left = seeds != nullptr ? std::stoull(seeds) : 1; left > 0; --left) {
    const uint64_t seed = 1000 * params.size() + left;
    const Ended ended =
        run_assay({"run", "-", "--format", "json"}, quantised_suite(params, habits, seed));
    ASSERT_LE(ended.status, 1) << ended.err;
    const Value results = ended.json()["results"];
    ASSERT_GE(results.list().size(), habits.size());
    for (const Value& result : results.list()) {
      EXPECT_EQ(result["status"].text(),
                result["solution"].text().starts_with("scales_each") ? "ok" : "wrong")
          << result["id"].text() << ", seed " << seed << ": " << result["message"].text();
    }
  }
}

TEST(QuantisedVerifier, JudgesIntegerSums) {
  judge_quantised("{m: 5, n: 7, k: 2051, dtype: i8}",
                  {sums_in_f32, sums_in_i16, saturates_pairs, saturates_signed_pairs,
                   symmetric_range, drops_one_step, writes_past_end});
  judge_quantised("{m: 5, n: 7, k: 1030, dtype: i4}",
                  {sums_in_i16, swaps_nibbles, unsigned_nibbles});
  judge_quantised("{m: 13, n: 17, k: 131, dtype: i8, scale: row}",
                  {no_scale_of_a, no_scale_of_b, first_line_scale, keeps_scales, scales_in_bf16,
                   saturates_pairs, sums_in_i16});
}

TEST(QuantisedVerifier, JudgesFp8) {
  judge_quantised(
      "{m: 13, n: 17, k: 1024, dtype: f8e4m3, b_dtype: [f8e4m3, f8e5m2], scale: tensor}",
      {no_scale_of_a, no_scale_of_b, no_subnormals, saturates_at_240, sums_in_f16, drops_one_step});
}

TEST(QuantisedVerifier, JudgesMxfp4AndNvfp4) {
  judge_quantised(
      "{m: 13, n: 17, k: 170, dtype: f4e2m1, scale: block, scale_dtype: [f8e8m0, f8e4m3]}",
      {no_scale_of_a, first_block_scale, blocks_shifted, first_line_scale, swaps_nibbles,
       no_subnormals, drops_short_block});
}

TEST(QuantisedVerifier, JudgesQuantisedWeights) {
  judge_quantised("{m: 1, n: 67, k: 1030, dtype: [f32, bf16], b_dtype: i4, scale: block}",
                  {no_scale_of_b, blocks_shifted, swaps_nibbles, unsigned_nibbles, quantises_a,
                   sums_in_f16, drops_short_block, drops_one_step});
}

TEST(QuantisedVerifier, SeesANarrowedEpilogueHoweverLongTheSums) {
  for (const std::string types :
       {"dtype: f8e4m3, scale: tensor", "dtype: bf16, b_dtype: i4, scale: block", "dtype: i8"}) {
    judge_quantised(fmt::format("{{m: 3, n: 5, k: 4096, {}, bias: f32, out_dtype: bf16}}", types),
                    {narrows_bias});
    judge_quantised(
        fmt::format(
            "{{m: 3, n: 5, k: 4096, {}, bias: f32, out_dtype: f32, beta: 1, factor_dim: n}}",
            types),
        {narrows_bias, narrows_c, narrows_factor});
  }
}

TEST(QuantisedVerifier, FindsOneWrongElementBeyondItsSample) {
  judge_quantised("{m: 401, n: 409, k: 72, dtype: i8, b_dtype: i4}", {one_element_wrong});
  judge_quantised("{groups: 3, m: 401, n: 409, k: 72, dtype: bf16, b_dtype: i4, scale: row}",
                  {one_element_wrong, boundary_late});
}

TEST(QuantisedVerifier, JudgesGroups) {
  judge_quantised("{groups: 8, m: 64, n: 5, k: 32, skew: 0, dtype: bf16}",
                  {boundary_early, boundary_late, stops_at_empty_group, skips_empty_weights,
                   even_groups, keeps_offsets, caps_group_size, writes_past_end});
  judge_quantised("{groups: 9, m: 4, n: 5, k: 32, dtype: f8e4m3, scale: [tensor, block]}",
                  {first_matrix_scale, skips_empty_weights, keeps_offsets});
}

}  // namespace
}  // namespace assay::test
