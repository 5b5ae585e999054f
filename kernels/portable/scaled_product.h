// What scaled_gemm and thin_gemm share: their parameters, each block's part of d, and the epilogue.
//
// A_TYPE and B_TYPE are the operands' formats. A_SCALING and B_SCALING say what shares a scale.
// Block scales are applied within the sum, and the others to its total. With GROUPED, `offsets`
// says which rows of a meet each matrix of b. With EXACT, c and d are i32.

#define BY_none 0
#define BY_tensor 1
#define BY_row 2
#define BY_block 3
#define A_SCALED_BY JOIN(BY_, A_SCALING)
#define B_SCALED_BY JOIN(BY_, B_SCALING)

#define PRODUCT_PARAMETERS                                                                        \
  GLOBAL const u8 *RESTRICT a, GLOBAL const u8 *RESTRICT b, GLOBAL const u8 *RESTRICT a_scales,   \
      GLOBAL const u8 *RESTRICT b_scales, GLOBAL const u32 *RESTRICT offsets,                     \
      GLOBAL const u8 *RESTRICT c, GLOBAL const u8 *RESTRICT bias,                                \
      GLOBAL const real *RESTRICT factor, GLOBAL u8 *RESTRICT d, u32 groups, u32 m, u32 n, u32 k, \
      u64 lda, u64 ldb, u64 ldc, u64 ldd, Coefficient alpha, Coefficient beta

#if EXACT
typedef int Coefficient;
#else
typedef real Coefficient;
#endif

typedef struct {
  u32 a_matrix;  // Also of c and d.
  u32 b_matrix;
  u32 row;
  u32 end_row;  // Of the group. It is 0 for a block that has nothing to do.
  u32 column;
} Part;

// A grouped grid has enough blocks for any offsets. Those of a group go down its columns, so that
// they share their weights in the cache.
FUNCTION Part part_of_block(GLOBAL const u32* offsets, u32 groups, u32 m, u32 n) {
  Part part = {0, 0, 0, 0, 0};
  if (!GROUPED) {
    const Tile tile = tile_of_block(m, n);
    const Part whole = {tile.product, tile.product, tile.row, m, tile.column};
    return whole;
  }
  const u32 across = (n + TILE_N - 1) / TILE_N;
  u32 index = BLOCK;
  for (u32 group = 0; group < groups && part.end_row == 0; ++group) {
    const u32 down = (offsets[group + 1] - offsets[group] + TILE_M - 1) / TILE_M;
    if (index < down * across) {
      const Part found = {0, group, offsets[group] + index % down * TILE_M, offsets[group + 1],
                          index / down * TILE_N};
      part = found;
    }
    index -= down * across;
  }
  return part;
}

// `line` counts through all the operand's matrices.
FUNCTION real block_scale(GLOBAL const u8* scales, u64 line, u32 step, u32 k) {
  const u32 blocks = (k + SCALE_BLOCK - 1) / SCALE_BLOCK;
  return value_at(FORMAT_OF(SCALE_TYPE), scales, line * blocks + step / SCALE_BLOCK);
}

FUNCTION real outer_scale(u32 by, GLOBAL const u8* scales, u32 matrix, u32 lines, u32 line) {
  if (by != BY_tensor && by != BY_row) return 1;
  return value_at(FORMAT_OF(SCALE_TYPE), scales,
                  by == BY_row ? (u64)matrix * lines + line : matrix);
}

typedef struct {
  GLOBAL const u8 *a_scales, *b_scales, *c, *bias;
  GLOBAL const real* factor;
  GLOBAL u8* d;
  u32 m, n;
  u64 ldc, ldd;
  Coefficient alpha, beta;
} Epilogue;
#define EPILOGUE \
  { a_scales, b_scales, c, bias, factor, d, m, n, ldc, ldd, alpha, beta }

// Stores one element of d, if it is inside.
FUNCTION void finish(Epilogue with, Part part, u32 row, u32 column, Coefficient sum) {
  if (row >= part.end_row || column >= with.n) return;
  const u64 line = (u64)part.a_matrix * with.m + row;
#if EXACT
  const int old = HAS_C ? ((GLOBAL const int*)with.c)[line * with.ldc + column] : 0;
  ((GLOBAL int*)with.d)[line * with.ldd + column] = with.alpha * sum + with.beta * old;
#else
  real value = sum * outer_scale(A_SCALED_BY, with.a_scales, part.a_matrix, with.m, row) *
               outer_scale(B_SCALED_BY, with.b_scales, part.b_matrix, with.n, column) * with.alpha;
  if (FACTOR_M || FACTOR_N) value *= with.factor[FACTOR_M ? row : column];
  if (HAS_C) value += with.beta * value_at(FORMAT_OF(OUT_TYPE), with.c, line * with.ldc + column);
  if (HAS_BIAS) value += value_at(FORMAT_OF(BIAS_TYPE), with.bias, column);
  ((GLOBAL STORED(OUT_TYPE)*)with.d)[line * with.ldd + column] =
      NARROW(OUT_TYPE, ACTIVATION(value));
#endif
}
