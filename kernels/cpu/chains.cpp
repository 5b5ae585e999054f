// A tile of chains stays in registers from its first step to its last. It must be as many vectors
// as the pipes times their latency: twelve serves every x86 core, and with the two coefficients it
// fits AVX2's sixteen registers. ARM's cores have up to four pipes, and twice the registers.
#include "kernels/cpu/chains.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/chains.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/stored-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace assay::cpu::HWY_NAMESPACE {

inline constexpr size_t chain_vectors = HWY_ARCH_X86 ? 12 : 24;

template <class Real>
void run_tile(const Real* starts, const Real* coefficients, size_t steps, Real* ends) {
  const auto times = hn::Set(Tag<Real>(), coefficients[0]);
  const auto plus = hn::Set(Tag<Real>(), coefficients[1]);
  Vector<Real> values[chain_vectors];
#pragma GCC unroll 24
  for (size_t i = 0; i < chain_vectors; ++i) values[i] = load(starts + i * lanes<Real>);
  for (size_t step = 0; step < steps; ++step) {
#pragma GCC unroll 24
    for (auto& value : values) value = hn::MulAdd(value, times, plus);
  }
#pragma GCC unroll 24
  for (size_t i = 0; i < chain_vectors; ++i) store(values[i], ends + i * lanes<Real>);
}

template <class Real>
void run_chains(const Chains& chains, size_t first, size_t count) {
  constexpr size_t tile = chain_vectors * lanes<Real>;
  const auto* coefficients = static_cast<const Real*>(chains.coefficients);
  const Real* starts = static_cast<const Real*>(chains.starts) + first;
  Real* ends = static_cast<Real*>(chains.ends) + first;
  size_t at = 0;
  for (; at + tile <= count; at += tile)
    run_tile(starts + at, coefficients, chains.steps, ends + at);
  if (at < count) {
    std::array<Real, tile> padded{};
    std::copy(starts + at, starts + count, padded.begin());
    run_tile(padded.data(), coefficients, chains.steps, padded.data());
    std::copy_n(padded.begin(), count - at, ends + at);
  }
}

}  // namespace assay::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace assay::cpu {

ChainsKernel chains_kernel(Isa isa, assay_dtype dtype) {
  return dtype == ASSAY_F64 ? ASSAY_FOR_ISA(isa, run_chains<double>)
                            : ASSAY_FOR_ISA(isa, run_chains<float>);
}

}  // namespace assay::cpu
#endif
