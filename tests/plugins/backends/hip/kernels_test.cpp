// The portable plugin meets a backend that only compiles. So the sources, macros and default knobs
// are those that a card would get.
#include <assay/dtype.hpp>

#include "common/words.hpp"
#include "compiling_backend.hpp"

namespace assay::test {
namespace {

/// The fewest problems in which every choice of every parameter appears, the defaults first. The
/// types and the unit that follow `dtype` by default are left to.
std::vector<Value> variants_of(const assay_workload& workload) {
  std::vector<Value> variants(1);
  for (const assay_field* field : listed(workload.params)) {
    if (std::string_view(field->name).ends_with("_dtype")) continue;
    if (std::string_view(field->name) == "unit") continue;
    if (std::string_view(field->name).ends_with("scale")) continue;
    std::vector<Value> values;
    for (const char* choice : listed(field->choices)) values.emplace_back(choice);
    if (field->type == ASSAY_FIELD_BOOL) values = {false, true};
    variants.resize(std::max(variants.size(), values.size()));
    for (size_t at = 0; at < values.size(); ++at) variants[at].set(field->name, values[at]);
  }
  for (Value& variant : variants) {
    if (variant["bias"] == "f64") variant.set("acc_dtype", "f64");
    const std::string dtype = variant["dtype"].otherwise("f32").text();
    if (dtype != "tf32" && is_narrow(dtype_named(dtype)) && workload.name != std::string("peak")) {
      variant.set("scale", dtype == "i8" ? "none" : dtype == "f8e4m3" ? "row" : "block");
      if (dtype == "i4") variant.set("m", 2);
    }
  }
  // Its other types differ from these only as gemm's do.
  if (workload.name == std::string("grouped_gemm")) return {variants.front(), variants.back()};
  return variants;
}

class Kernels : public testing::TestWithParam<Target> {};

TEST_P(Kernels, OfThePortablePluginAllCompile) {
  CompilingBackend backend(GetParam());
  const auto solutions = portable_solutions(GetParam().language);
  ASSERT_FALSE(solutions.empty());
  for (const assay_solution* solution : solutions) {
    for (const Value& variant : variants_of(workload_named(solution->workload))) {
      const int before = backend.compiled;
      try {
        backend.create(*solution, variant);
        EXPECT_GT(backend.compiled, before) << solution->workload;
      } catch (const Error& error) {
        // A chip may lack a narrow type's arithmetic, and then it has no peak in that type.
        const bool no_peak = solution->workload == std::string("peak") &&
                             error.status() == ASSAY_UNSUPPORTED && variant.has("dtype") &&
                             !contains({"f32", "f64", "f16"}, variant["dtype"].text());
        EXPECT_TRUE(no_peak) << solution->workload << ": " << error.what();
      }
      if (!GetParam().all_variants) break;
    }
  }
}

TEST_P(Kernels, OfPagedAttentionCompileWithoutSpills) {
  CompilingBackend backend(GetParam());
  backend.refuses_spills = true;
  for (const assay_solution* solution : portable_solutions(GetParam().language)) {
    if (solution->workload != std::string("attention")) continue;
    backend.create(*solution, Value::Map{{"batch", 8},
                                         {"heads", 32},
                                         {"kv_heads", 8},
                                         {"head_dim", 128},
                                         {"seq", 1},
                                         {"kv_seq", 4096},
                                         {"min_kv_seq", 100},
                                         {"page_size", 16},
                                         {"dtype", "bf16"}});
  }
  EXPECT_EQ(backend.compiled, 2);
}

TEST_P(Kernels, OfTheBackendItselfCompile) {
  constexpr const char* blocking_kernel =
#include "blocking_kernel.inc"
      ;
  constexpr const char* flush =
#include "flush.inc"
      ;
  CompilingBackend backend(GetParam());
  backend.compile({sizeof(assay_source), "", "blocking_kernel.cu", blocking_kernel,
                   "assay_block_stream", nullptr, nullptr});
  backend.compile({sizeof(assay_source), "", "flush.cu", flush, "assay_flush", nullptr, nullptr});
}

class MatrixKernels : public testing::TestWithParam<Target> {
 protected:
  MatrixKernels() { backend.refuses_spills = true; }

  Value create(std::string_view workload, const Value& params) {
    for (const assay_solution* solution : portable_solutions(GetParam().language)) {
      if (solution->workload == workload) return backend.create(*solution, params);
    }
    throw Failed("there is no such solution");
  }

  CompilingBackend backend{GetParam()};
};

TEST_P(MatrixKernels, OfPeakCompileWithoutSpills) {
  for (const char* dtype : {"f16", "bf16", "tf32", "f32", "f64", "i8"}) {
    try {
      create("peak", Value::Map{{"unit", "matrix"}, {"dtype", dtype}});
    } catch (const Unsupported&) {
      continue;  // The emulated tests say which types each chip must have.
    }
  }
  EXPECT_GT(backend.compiled, 0);
}

TEST_P(MatrixKernels, OfTheProductsCompileWithoutSpillsInTheirLargestDefaultTiles) {
  const std::string chip = GetParam().architecture();
  const char* dtype = chip == "sm_75" || chip == "sm_90" || chip == "gfx942" ? "f16" : "bf16";
  const Value::Map problems{
      {"gemm", Value::Map{{"m", 4096}}},
      {"conv2d", Value::Map{{"batch", 64}, {"h", 56}, {"w", 56}, {"c", 128}, {"k", 128}}},
      {"attention", Value::Map{{"batch", 4}, {"heads", 16}, {"seq", 4096}, {"head_dim", 128}}}};
  for (auto [workload, params] : problems) {
    params.set("dtype", dtype);
    EXPECT_EQ(create(workload, params)["unit"], chip.starts_with("gfx1") ? "vector" : "matrix");
    if (chip.starts_with("gfx1")) break;
  }
  if (chip != "sm_90" && chip != "gfx942") return;
  const Value::Map weights{{"m", 4096}, {"dtype", "bf16"}, {"b_dtype", "i4"}, {"scale", "block"}};
  EXPECT_EQ(create("gemm", weights)["unit"], "matrix");
}

std::string name_of(const testing::TestParamInfo<Target>& each) {
  return each.param.architecture();
}

INSTANTIATE_TEST_SUITE_P(For, Kernels,
                         testing::Values(Target{"cuda", "sm_80", 32},
                                         Target{"cuda", "sm_90", 32, true},
                                         Target{"hip", "gfx90a:sramecc+:xnack-", 64, true},
                                         Target{"hip", "gfx1030", 32}),
                         name_of);
INSTANTIATE_TEST_SUITE_P(For, MatrixKernels,
                         testing::Values(Target{"cuda", "sm_75", 32}, Target{"cuda", "sm_80", 32},
                                         Target{"cuda", "sm_90", 32}, Target{"hip", "gfx908", 64},
                                         Target{"hip", "gfx90a:sramecc+:xnack-", 64},
                                         Target{"hip", "gfx942", 64, false, true},
                                         Target{"hip", "gfx1100", 32, false, true},
                                         Target{"hip", "gfx1201", 32, false, true}),
                         name_of);

}  // namespace
}  // namespace assay::test
