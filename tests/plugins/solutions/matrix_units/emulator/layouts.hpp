// Which lane holds which element in each matrix instruction. NVIDIA's are from the PTX ISA's
// sections "Matrix Fragments for mma...", and AMD's from its Matrix Instruction Calculator. They
// share no code with the kernels.
#pragma once

#include <array>
#include <string_view>

namespace assay::emulator {

enum class Format { f16, bf16, tf32, f32, f64, i8, e4m3, e5m2, i32 };

struct Cell {
  unsigned row;
  unsigned column;
};

/// The place of a lane's element `i`, counted from the low bits of its first register.
using Layout = Cell (*)(unsigned lane, unsigned i);

/// D = A B + C, where A is m x k.
struct Product {
  std::string_view opcode;
  unsigned m, n, k;
  Format inputs;
  Layout a, b, c;
};

namespace nvidia {

constexpr unsigned group(unsigned lane) { return lane >> 2U; }
constexpr unsigned member(unsigned lane) { return lane % 4; }

constexpr Cell a_k16(unsigned lane, unsigned i) {
  const bool upper = i < 2 || (i >= 4 && i < 6);
  return {group(lane) + (upper ? 0 : 8), member(lane) * 2 + (i & 1U) + (i < 4 ? 0 : 8)};
}
constexpr Cell b_pairs(unsigned lane, unsigned i) {
  return {member(lane) * 2 + (i & 1U) + (i < 2 ? 0 : 8), group(lane)};
}
constexpr Cell a_singles(unsigned lane, unsigned i) {
  return {group(lane) + (i == 0 || i == 2 ? 0 : 8), member(lane) + (i < 2 ? 0 : 4)};
}
constexpr Cell b_singles(unsigned lane, unsigned i) { return {member(lane) + 4 * i, group(lane)}; }
constexpr Cell a_bytes(unsigned lane, unsigned i) {
  const bool upper = i < 4 || (i >= 8 && i < 12);
  return {group(lane) + (upper ? 0 : 8), member(lane) * 4 + (i & 3U) + (i < 8 ? 0 : 16)};
}
constexpr Cell b_bytes(unsigned lane, unsigned i) {
  return {member(lane) * 4 + (i & 3U) + (i < 4 ? 0 : 16), group(lane)};
}
/// Also A of m16n8k8 in 16 bits.
constexpr Cell c(unsigned lane, unsigned i) {
  return {group(lane) + (i < 2 ? 0 : 8), member(lane) * 2 + (i & 1U)};
}

}  // namespace nvidia

namespace amd {

template <unsigned Run>
constexpr Cell a(unsigned lane, unsigned i) {
  return {lane % 16, Run * (lane / 16) + i};
}
/// Also C, with a run of 4 on CDNA and of 8 on RDNA 4.
template <unsigned Run>
constexpr Cell b(unsigned lane, unsigned i) {
  return {Run * (lane / 16) + i, lane % 16};
}
constexpr Cell c_f64(unsigned lane, unsigned i) { return {4 * i + lane / 16, lane % 16}; }
constexpr Cell c_gfx11(unsigned lane, unsigned i) { return {2 * i + lane / 16, lane % 16}; }
constexpr Cell a_gfx12(unsigned lane, unsigned i) {
  return {lane % 16, 8 * (i / 4) + 4 * (lane / 16) + i % 4};
}
constexpr Cell b_gfx12(unsigned lane, unsigned i) { return {a_gfx12(lane, i).column, lane % 16}; }

}  // namespace amd

constexpr Product mma(std::string_view opcode, unsigned m, unsigned k, Format inputs) {
  using namespace nvidia;
  if (k == 32) return {opcode, m, 8, k, inputs, a_bytes, b_bytes, c};
  if (inputs != Format::f16 && inputs != Format::bf16) {
    return {opcode, m, 8, k, inputs, a_singles, b_singles, c};
  }
  return {opcode, m, 8, k, inputs, k == 16 ? a_k16 : c, b_pairs, c};
}

template <unsigned K>
constexpr Product mfma(std::string_view opcode, Format inputs) {
  const Layout c = inputs == Format::f64 ? amd::c_f64 : amd::b<4>;
  return {opcode, 16, 16, K, inputs, amd::a<K / 4>, amd::b<K / 4>, c};
}

constexpr Product wmma(std::string_view opcode, Format inputs) {
  using namespace amd;
  if (opcode.ends_with("gfx12")) return {opcode, 16, 16, 16, inputs, a_gfx12, b_gfx12, b<8>};
  return {opcode, 16, 16, 16, inputs, a<0>, b<0>, c_gfx11};
}

inline constexpr std::array products{
    mma("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32", 16, 16, Format::f16),
    mma("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32", 16, 16, Format::bf16),
    mma("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32", 16, 8, Format::f16),
    mma("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32", 16, 8, Format::tf32),
    mma("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64", 16, 4, Format::f64),
    mma("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64", 8, 4, Format::f64),
    mma("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32", 16, 32, Format::i8),
    mma("mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32", 16, 32, Format::e4m3),
    mma("mma.sync.aligned.m16n8k32.row.col.f32.e5m2.e5m2.f32", 16, 32, Format::e5m2),
    mfma<16>("mfma_i32_16x16x16i8", Format::i8),
    mfma<32>("mfma_i32_16x16x32_i8", Format::i8),
    mfma<16>("mfma_f32_16x16x16f16", Format::f16),
    mfma<32>("mfma_f32_16x16x32_f16", Format::f16),
    mfma<8>("mfma_f32_16x16x8bf16", Format::bf16),
    mfma<16>("mfma_f32_16x16x16bf16_1k", Format::bf16),
    mfma<32>("mfma_f32_16x16x32_bf16", Format::bf16),
    mfma<8>("mfma_f32_16x16x8_xf32", Format::tf32),
    mfma<4>("mfma_f32_16x16x4f32", Format::f32),
    mfma<4>("mfma_f64_16x16x4f64", Format::f64),
    wmma("wmma_f32_16x16x16_f16_w32", Format::f16),
    wmma("wmma_f32_16x16x16_bf16_w32", Format::bf16),
    wmma("wmma_f32_16x16x16_f16_w32_gfx12", Format::f16),
    wmma("wmma_f32_16x16x16_bf16_w32_gfx12", Format::bf16),
};

}  // namespace assay::emulator
