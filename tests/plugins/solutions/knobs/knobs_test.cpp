// The bundled kernels over the knobs that a search may try.
#include <algorithm>

#include "common/tile.hpp"
#include "knob_space.hpp"
#include "tests/plugins/backends/opencl/targets.hpp"

namespace assay::test {
namespace {

using Map = Value::Map;

/// No size is a multiple of a tile.
std::vector<Trial> problems(const Target& target, const char* solution) {
  std::vector<Trial> trials;
  for (const auto& [workload, params] :
       Map{{"gemm", Map{{"m", 139}, {"n", 150}, {"k", 101}, {"batch", 2}, {"dtype", "bf16"}}},
           {"conv2d", Map{{"batch", 2}, {"h", 11}, {"w", 9}, {"c", 22}, {"k", 70}, {"groups", 2}}},
           {"attention",
            Map{{"batch", 1}, {"heads", 2}, {"seq", 83}, {"head_dim", 40}, {"causal", true}}},
           {"vector_add", Map{{"n", 70'001}, {"dtype", "f16"}}},
           {"reduction", Map{{"n", 70'001}}},
           {"peak", Map{{"n", 5003}, {"steps", 9}}}}) {
    trials.push_back({.workload = workload,
                      .params = params,
                      .solution = solution,
                      .backend = target.backend,
                      .device = target.device});
  }
  return trials;
}

void expect_orderly(const char* plugin, const Trial& trial) {
  const Value usual = knob_space(plugin, trial, 0);
  const Value space = knob_space(plugin, trial);
  for (const auto& [name, values] : space.map()) {
    SCOPED_TRACE(trial.workload + " " + name);
    const Value::List& all = values.list();
    EXPECT_EQ(all.front(), usual[name].list().front());
    for (const Value& value : usual[name].list()) EXPECT_EQ(std::ranges::count(all, value), 1);
    for (size_t at = 2; at < all.size() && all[at].is_number(); ++at) {
      EXPECT_LT(all[at - 1].real(), all[at].real());
    }
  }
}

Target processor() { return {"cpu", 0, {}}; }

TEST(Knobs, ListTheDefaultFirstAndOtherNumbersInOrderWithOrWithoutASearch) {
  for (const Trial& trial : problems(processor(), "tuned")) expect_orderly("tuned", trial);
  for (const Trial& trial : problems(pocl(), "portable")) expect_orderly("portable", trial);
}

TEST(Knobs, OfTunedAreRightInAnyCombination) {
  for (const Trial& trial : problems(processor(), "tuned"))
    expect_right_over_knobs("tuned", trial, 12);
}

TEST(Knobs, OfPortableAreRightOrRefusedInAnyCombination) {
  for (const Trial& trial : problems(pocl(), "portable"))
    expect_right_over_knobs("portable", trial, 1);
}

TEST(Tiles, OfAProductAndAConvolutionCoverTheirOutputs) {
  std::vector<Trial> trials = problems(pocl(), "portable");
  for (Trial& trial : trials) trial.knobs = Map{{"tile_m", 16}, {"tile_n", 32}, {"tile_k", 8}};
  EXPECT_EQ(run_trial(trials[0]).details["tile"],
            (Tile{.extent = {139, 150}, .size = {16, 32}, .batch = 2, .threads = 32}.described()));

  const Value tile = run_trial(problems(processor(), "tuned")[1]).details["tile"];
  EXPECT_EQ(tile["extent"], Value(Value::List{2 * 9 * 7, 35}));
  EXPECT_EQ(tile["batch"].count(), 2U);
  EXPECT_EQ(tile["size"].list().at(0).count(), 6U);
}

}  // namespace
}  // namespace assay::test
