// y[i] = x[i] + `steps` times a b', on the matrix units for 8 bits. x[i] is 16 x 16, and a and b
// are 16 lines of 64 bytes. As in matrix_peak.cu, the loop touches no memory.

#define LANE (THREAD % WAVE)
#define LANE_SUMS (16 * 16 / WAVE)

#ifdef __HIP__
// Four lanes share a line, and each takes one Word of it for an instruction.
#if ARCHITECTURE >= 0x940
typedef long Word;
#else
typedef int Word;
#endif
#define PARTS (16 / sizeof(Word))
typedef Word Operand;
typedef int Fragment __attribute__((vector_size(16)));

FUNCTION Operand operand_of(const void* lines, u32 part) {
  return ((const Word*)lines)[(LANE % 16 * PARTS + part) * 4 + LANE / 16];
}
FUNCTION u32 place_of_sum(u32 i) { return (LANE / 16 * 4 + i) * 16 + LANE % 16; }
FUNCTION void multiply_add(Operand a, Operand b, Fragment& sums) {
#if ARCHITECTURE >= 0x940
  sums = __builtin_amdgcn_mfma_i32_16x16x32_i8(a, b, sums, 0, 0, 0);
#else
  sums = __builtin_amdgcn_mfma_i32_16x16x16i8(a, b, sums, 0, 0, 0);
#endif
}

#else
// Four lanes share lines `LANE / 4` and 8 further on, and each takes two words of both.
#define PARTS 2
#define MMA_i8 "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32"
#define MMA_f8e4m3 "mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32"
#define MMA_f8e5m2 "mma.sync.aligned.m16n8k32.row.col.f32.e5m2.e5m2.f32"
struct Operand {
  u32 word[2][2];  // By line, and then by depth.
};
typedef SUM Fragment[LANE_SUMS];

FUNCTION Operand operand_of(const void* lines, u32 part) {
  Operand operand;
  EACH(i, 2) EACH(j, 2) {
    operand.word[i][j] = ((const u32*)lines)[(LANE / 4 + 8 * i) * 16 + 8 * part + 4 * j + LANE % 4];
  }
  return operand;
}
FUNCTION u32 place_of_sum(u32 i) {
  return (LANE / 4 + i / 2 % 2 * 8) * 16 + i / 4 * 8 + LANE % 4 * 2 + i % 2;
}
FUNCTION void multiply_add(Operand a, Operand b, Fragment& sums) {
  EACH(half, 2) {
    SUM* d = sums + 4 * half;
    asm volatile(JOIN(MMA_, TYPE) " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
#if IN_INTEGERS
                 : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
#else
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
#endif
                 : "r"(a.word[0][0]), "r"(a.word[1][0]), "r"(a.word[0][1]), "r"(a.word[1][1]),
                   "r"(b.word[half][0]), "r"(b.word[half][1]));
  }
}
#endif

KERNEL(THREADS)
narrow_peak(const SUM* RESTRICT x, const void* RESTRICT a, const void* RESTRICT b, SUM* RESTRICT y,
            u64 n, u32 steps) {
  Operand left[PARTS];
  Operand right[PARTS];
  EACH(part, PARTS) {
    left[part] = operand_of(a, part);
    right[part] = operand_of(b, part);
  }
  const u64 first = ((u64)BLOCK * (THREADS / WAVE) + THREAD / WAVE) * CHAINS;
  Fragment chains[CHAINS];
  EACH(c, CHAINS) EACH(i, LANE_SUMS) {
    chains[c][i] = first + c < n ? x[(first + c) * 256 + place_of_sum(i)] : 0;
  }
  for (u32 step = 0; step < steps; ++step) {
    EACH(part, PARTS) EACH(c, CHAINS) multiply_add(left[part], right[part], chains[c]);
  }
  EACH(c, CHAINS) EACH(i, LANE_SUMS) {
    if (first + c < n) y[(first + c) * 256 + place_of_sum(i)] = chains[c][i];
  }
}
