// The units of 64-bit Arm processors, and which of them this one has. Any other processor gets only
// the last, which is plain C++.
#include <array>
#include <cstring>

#include "kernels/cpu/units/edges.hpp"

#ifdef __aarch64__
#include <sys/auxv.h>
#endif

namespace assay::cpu {
namespace {
namespace neon {

constexpr size_t vector_bytes = 16;
constexpr size_t registers = 32;
#include "kernels/cpu/units/dot_unit-inl.hpp"

template <assay_dtype Dtype, size_t Steps>
struct Signed {
  static constexpr assay_dtype dtype = Dtype;
  static constexpr size_t word_steps = Steps;
  static constexpr bool offsets_b = false;
  static constexpr size_t chains = 16;
};

#ifdef __aarch64__
// The directive only lets the assembler take these, and whatever else the build may target.
struct Sdot : Signed<ASSAY_I8, 4> {
  static void add(Words& sums, const Words& a, const Words& b) {
    asm(".arch armv8.6-a+sve2\n sdot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(a), "w"(b));
  }
};

struct Bfdot : Signed<ASSAY_BF16, 2> {
  static void add(Words& sums, const Words& a, const Words& b) {
    asm(".arch armv8.6-a+sve2\n bfdot %0.4s, %1.8h, %2.8h" : "+w"(sums) : "w"(a), "w"(b));
  }
};
#endif

struct MultiplyAdd : Signed<ASSAY_I8, 2> {
  static Words upper(const Words& words) {
    using Integers = int32_t __attribute__((vector_size(vector_bytes)));
    return reinterpret_cast<Words>(reinterpret_cast<Integers>(words) >> 16);
  }
  static void add(Words& sums, const Words& a, const Words& b) {
    sums += upper(a) * upper(b) + upper(a << 16U) * upper(b << 16U);
  }
};

}  // namespace neon
}  // namespace

std::vector<Unit> units_for(assay_dtype dtype) {
  std::vector<Unit> units;
  const auto offer = [&](Unit unit, const char* name, bool runs) {
    unit.name = name;
    if (unit.dtype == dtype && runs) units.push_back(unit);
  };
#ifdef __aarch64__
  offer(neon::dot_unit<neon::Sdot>, "dotprod", (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0);
  offer(neon::dot_unit<neon::Bfdot>, "bf16", (getauxval(AT_HWCAP2) & HWCAP2_BF16) != 0);
#endif
  // The compiler would make one product for all of a peak's chains.
  Unit plain = neon::dot_unit<neon::MultiplyAdd>;
  plain.peak = nullptr;
  offer(plain, isa_name(Isa::baseline), true);
  return units;
}

}  // namespace assay::cpu
