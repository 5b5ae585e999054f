// The instruction sets that kernels are compiled for, and the choice between them at run time.
// Include it before any Highway header.
#pragma once

#include <vector>

#if defined(__x86_64__)
// SSSE3 is the baseline, because Highway's own has no vectors under g++ 12.
#define HWY_WANT_SSSE3 1
#define HWY_DISABLED_TARGETS (~(HWY_SSSE3 | HWY_AVX2 | HWY_AVX3 | HWY_EMU128 | HWY_SCALAR))
#else
// Kernels keep vectors in arrays, which SVE's cannot be in.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#define HWY_COMPILE_ONLY_STATIC
#endif

namespace assay::cpu {

enum class Isa { baseline, avx2, avx512 };

constexpr const char* isa_name(Isa isa) {
  if (isa == Isa::avx512) return "avx512";
  if (isa == Isa::avx2) return "avx2";
#if defined(__x86_64__)
  return "ssse3";
#elif defined(__aarch64__)
  return "neon";
#else
  return "plain";
#endif
}

/// Those that this processor runs, the best first. Highway's own check is in its shared library,
/// which spends milliseconds on calibrating a timer as it loads.
inline std::vector<Isa> runnable_isas() {
#if defined(__x86_64__)
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi2");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  std::vector<Isa> isas;
  if (avx512) isas.push_back(Isa::avx512);
  if (avx2) isas.push_back(Isa::avx2);
  if (__builtin_cpu_supports("ssse3")) isas.push_back(Isa::baseline);
  return isas;
#else
  return {Isa::baseline};
#endif
}

}  // namespace assay::cpu

/// A pointer to the version of `function`, from HWY_NAMESPACE, that is compiled for `isa`.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument follows a namespace.
#if defined(__x86_64__)
#define ASSAY_FOR_ISA(isa, function)        \
  ((isa) == Isa::avx512 ? &N_AVX3::function \
   : (isa) == Isa::avx2 ? &N_AVX2::function \
                        : &HWY_STATIC_DISPATCH(function))
#else
#define ASSAY_FOR_ISA(isa, function) \
  ((isa) == Isa::baseline ? &HWY_STATIC_DISPATCH(function) : nullptr)
#endif
// NOLINTEND(bugprone-macro-parentheses)
