#include "kernel_choice.hpp"

#include <array>
#include <cstdlib>

#include "common/words.hpp"

namespace assay::openblas {
namespace {

/// The x86 kernels that use one instruction set, and nothing newer.
struct KernelFamily {
  const char* instructions;
  const char* usual_kernel;
  const char* kernels;
};
constexpr std::array<KernelFamily, 4> families{{
    {"SSE", "Prescott",
     "katmai coppermine northwood prescott banias atom core2 penryn dunnington nehalem athlon "
     "opteron opteron_sse3 barcelona nano bobcat generic unknown"},
    {"AVX", "Sandybridge", "sandybridge bulldozer piledriver steamroller"},
    {"AVX2", "Haswell", "haswell zen excavator"},
    // Later Xeons' kernels differ in bf16 alone.
    {"AVX-512", "SkylakeX", ""},
}};

/// An index into `families`.
size_t family_of_processor() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw"))
    return 3;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return 2;
  if (__builtin_cpu_supports("avx")) return 1;
#endif
  return 0;
}

/// A name that is in no list is newer than the lists.
size_t family_of_kernel(const std::string& name) {
  size_t family = 0;
  while (family + 1 < families.size() &&
         !contains(split(families.at(family).kernels, ' '), lower(name)))
    ++family;
  return family;
}

}  // namespace

const char* chosen_kernel() {
  const char* name = std::getenv(choice_variable);
  return name != nullptr && *name != 0 ? name : nullptr;
}

ScopedVariable::ScopedVariable(const char* name, const char* value) : name_(name) {
  if (const char* before = std::getenv(name)) before_ = before;
  put(value);
}

void ScopedVariable::put(const char* value) const {
  value != nullptr ? setenv(name_, value, 1) : unsetenv(name_);
}

std::string choose_kernel(const Library& library) {
  const auto current = library.require<char* (*)()>("openblas_get_corename");
  const auto switch_to = [&](const char* kernel) {
    const auto forget = library.find<void (*)()>("gotoblas_dynamic_quit");
    const auto choose = library.find<void (*)()>("gotoblas_dynamic_init");
    if (forget == nullptr || choose == nullptr) return;  // It is built with one kernel.
    const ScopedVariable chosen(own_variable, kernel);
    forget();
    choose();
  };

  if (const char* wanted = chosen_kernel()) {
    if (family_of_kernel(wanted) <= family_of_processor() || family_of_processor() == 0)
      switch_to(wanted);
    if (lower(current()) == lower(wanted)) return current();
    throw Unavailable(std::string(choice_variable) + " is " + in_quotes(wanted) +
                      ", and OpenBLAS has no such kernel for this processor; unset it");
  }
  const auto is_best = [&] { return family_of_kernel(current()) >= family_of_processor(); };
  const KernelFamily& best = families.at(family_of_processor());
  if (!is_best()) switch_to(best.usual_kernel);
  if (is_best()) return current();
  throw Unavailable(std::string("this OpenBLAS has no kernel for the processor's ") +
                    best.instructions + "; install one built with DYNAMIC_ARCH, or accept its " +
                    "slower one with " + choice_variable + "=" + current());
}

}  // namespace assay::openblas
