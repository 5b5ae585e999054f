// The portable plugin meets a backend that only compiles, with NVRTC or hiprtc, for a real target.
// So the sources, macros and default knobs are those that a card would get.
#include <gtest/gtest.h>

#include <assay/error.hpp>
#include <assay/plugin.h>
#include <assay/solution.h>

#include "cuda/nvrtc.hpp"
#include "hip/runtime.hpp"
#include "tests/support/rig.hpp"

namespace assay::test {
namespace {

struct Target {
  const char* language;
  const char* name;
  uint32_t warp_size;
  /// Other types and operations differ in a few lines, so one target of each language gets them.
  bool all_variants;

  friend void PrintTo(const Target& target, std::ostream* out) { *out << target.name; }
};

class CompilingBackend {
 public:
  explicit CompilingBackend(const Target& target)
      : target_(target),
        compiler_(target.language == std::string("cuda") ? cuda::open_nvrtc(99)
                                                         : hip::open_hiprtc(hip::open_runtime())) {
    backend_.size = sizeof backend_;
    backend_.data = this;
    backend_.name = target.language;
    backend_.ability = [](void* data, const char* name) -> const void* {
      return name == std::string(ASSAY_COMPILER) ? &of(data).table_ : nullptr;
    };
    backend_.write = [](assay_device*, assay_buffer*, uint64_t, const void*, uint64_t,
                        const assay_sink*) { return 0; };
    table_.compile = [](assay_device* device, const assay_source* source, assay_kernel** /*kernel*/,
                        const assay_sink* sink) {
      return guarded(sink, [&] { of(device).compile(*source); });
    };
    table_.release = [](assay_device* /*device*/, assay_kernel* /*kernel*/) {};
  }

  void compile(const assay_source& source) {
    const gpu::Binary binary = compiler_.build(source, target_.name);
    EXPECT_EQ(binary.symbol, source.entry);
    EXPECT_NE(binary.code.find("\177ELF"), std::string::npos);
    ++compiled;
  }

  void create(const assay_solution& solution, const Value& changes) {
    const Value facts = Value::Map{{"kind", "gpu"},           {"compute_units", 108},
                                   {"cache_bytes", 40 << 20}, {"memory_bytes", 40LL << 30},
                                   {"shared_bytes", 65536},   {"max_block_threads", 1024},
                                   {"alignment", 256},        {"warp_size", target_.warp_size}};
    const Value params = with_defaults(solution.workload, changes, facts);
    const ValueView params_view(params);
    const ValueView facts_view(facts);
    const assay_workload& workload = workload_named(solution.workload);
    const assay_problem* problem = nullptr;
    call(workload.pose, workload.data, params_view.get(), &problem);
    const std::unique_ptr<void, void (*)(void*)> posed(problem->state, problem->destroy);

    const auto no_workspace = [](void*, uint64_t, assay_buffer**, const assay_sink*) { return 0; };
    const assay_job job{sizeof job,        nullptr,
                        params_view.get(), problem->tensors,
                        &backend_,         reinterpret_cast<assay_device*>(this),
                        facts_view.get(),  no_workspace,
                        UINT64_MAX,        0};
    const Value offered = call(solution.accept, solution.data, &job);
    Value knobs;
    for (const auto& [name, values] : offered.map()) knobs.set(name, values.list().at(0));
    const assay_operation* operation = nullptr;
    call(solution.create, solution.data, &job, ValueView(knobs).get(), &operation);
    operation->destroy(operation->state);
  }

  int compiled = 0;

 private:
  static CompilingBackend& of(void* self) { return *static_cast<CompilingBackend*>(self); }

  Target target_;
  gpu::Compiler compiler_;
  std::array<const char*, 2> languages_{target_.language, nullptr};
  assay_compiler table_{sizeof table_, languages_.data(), nullptr, nullptr, nullptr};
  assay_backend backend_{};
};

std::vector<const assay_solution*> portable_solutions(std::string_view language) {
  workload_named("gemm");  // The rig enters the plugins.
  const Library file({build_folder() + "/lib/assay/plugins/portable.so"}, "build it");
  const ASSAY_IMPORT(file, assay_plugin_entry);
  const assay_plugin* plugin = assay_plugin_entry(nullptr);
  std::vector<const assay_solution*> solutions;
  for (uint32_t index = 0; const void* table = plugin->table(ASSAY_SOLUTION, index); ++index) {
    const auto* solution = static_cast<const assay_solution*>(table);
    if (solution->language == language) solutions.push_back(solution);
  }
  return solutions;
}

/// The fewest problems in which every choice of every parameter appears, the defaults first. The
/// types that follow `dtype` by default are left to.
std::vector<Value> variants_of(const assay_workload& workload) {
  std::vector<Value> variants(1);
  for (const assay_field* field : listed(workload.params)) {
    if (std::string_view(field->name).ends_with("_dtype")) continue;
    std::vector<Value> values;
    for (const char* choice : listed(field->choices)) values.emplace_back(choice);
    if (field->type == ASSAY_FIELD_BOOL) values = {false, true};
    variants.resize(std::max(variants.size(), values.size()));
    for (size_t at = 0; at < values.size(); ++at) variants[at].set(field->name, values[at]);
  }
  for (Value& variant : variants) {
    if (variant["bias"] == "f64") variant.set("acc_dtype", "f64");
  }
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
        // A chip may lack a 16-bit type's arithmetic, and then it has no peak in that type.
        const bool no_peak = solution->workload == std::string("peak") &&
                             error.status() == ASSAY_UNSUPPORTED && variant["dtype"] == "bf16";
        EXPECT_TRUE(no_peak) << solution->workload << ": " << error.what();
      }
      if (!GetParam().all_variants) break;
    }
  }
}

TEST_P(Kernels, OfTheBackendItselfCompile) {
  constexpr const char* gate =
#include "gate.inc"
      ;
  constexpr const char* flush =
#include "flush.inc"
      ;
  CompilingBackend backend(GetParam());
  backend.compile({sizeof(assay_source), "", "gate.cu", gate, "assay_gate", nullptr, nullptr});
  backend.compile({sizeof(assay_source), "", "flush.cu", flush, "assay_flush", nullptr, nullptr});
}

// ROCm 5.2's hiprtc knows no later targets than these.
INSTANTIATE_TEST_SUITE_P(For, Kernels,
                         testing::Values(Target{"cuda", "sm_80", 32, false},
                                         Target{"cuda", "sm_90", 32, true},
                                         Target{"hip", "gfx90a:sramecc+:xnack-", 64, true},
                                         Target{"hip", "gfx1030", 32, false}),
                         [](const auto& each) {
                           const std::string name = each.param.name;
                           return name.substr(0, name.find(':'));
                         });

}  // namespace
}  // namespace assay::test
