// A quantised or a grouped product, one tile of tile.h or matrix_tile.cuh a block. Those sum in
// f32, which holds 1024 products of bytes exactly; so with EXACT the depth is taken in runs of that
// length, and their sums are added as integers.

#define RUN 1024

// `steps` along the depth from `step` on, of an operand's first `end` lines.
FUNCTION Window operand_window(bool along_depth, u32 matrix, u32 lines, u32 end, u32 k, u64 pitch,
                               u32 step, u32 steps) {
  const Window along = {(u64)matrix * lines * pitch + step, pitch, end, steps};
  const Window across = {((u64)matrix * k + step) * pitch, pitch, steps, end};
  if (along_depth) return along;
  return across;
}

KERNEL(THREADS) scaled_gemm(PRODUCT_PARAMETERS) {
  DECLARE_SLABS(slabs);
  const Part part = part_of_block(offsets, groups, m, n);
  if (part.end_row == 0) return;

  Coefficient totals[OWN_M][OWN_N];
  EACH(i, OWN_M) EACH(j, OWN_N) totals[i][j] = 0;
  u32 step = 0;
  do {
    const u32 steps = EXACT ? smaller(k - step, RUN) : k;
    const Window in_a =
        operand_window(!TRANS_A, part.a_matrix, m, part.end_row, k, lda, step, steps);
    const Window in_b = operand_window(TRANS_B, part.b_matrix, n, n, k, ldb, step, steps);
#if NARROW_A
    const NarrowMatrix left = {a,
                               in_a,
                               FORMAT_OF(A_TYPE),
                               !TRANS_A,
                               A_SCALED_BY == BY_block,
                               a_scales,
                               (u64)part.a_matrix * m};
#else
    const Matrix left = {(GLOBAL const Element*)a, in_a};
#endif
#if NARROW_B
    const NarrowMatrix right = {b,
                                in_b,
                                FORMAT_OF(B_TYPE),
                                TRANS_B,
                                B_SCALED_BY == BY_block,
                                b_scales,
                                (u64)part.b_matrix * n};
#else
    const Matrix right = {(GLOBAL const Element*)b, in_b};
#endif
    Sums sums;
    multiply_tile(&slabs, left, right, part.row, part.column, steps, &sums);
    EACH(i, OWN_M) EACH(j, OWN_N) totals[i][j] += (Coefficient)sums.at[i][j / 4].lane[j % 4];
    if (EXACT) BARRIER();
    step += steps;
  } while (EXACT && step < k);

  const Epilogue epilogue = EPILOGUE;
  EACH(i, OWN_M) EACH(j, OWN_N) {
    finish(epilogue, part, part.row + own_row(i), part.column + own_column(j / 4) + j % 4,
           totals[i][j]);
  }
}
