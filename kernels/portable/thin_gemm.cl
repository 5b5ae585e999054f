// A quantised or a grouped product with few rows, as in decoding, whose cost is reading b once.
//
// Both operands run along the depth. A team of 32 threads takes COLUMNS lines of b, which share
// what it reads of TILE_M rows of a. Each thread loads RUN neighbouring values at once, and a team
// covers a stretch of memory without gaps. k, the pitches and the scales' block are multiples of
// RUN.

#define RUN 16
#define TEAM 32
#define COLUMNS (TILE_N * TEAM / THREADS)
#define A_FORMAT FORMAT_OF(A_TYPE)
#define B_FORMAT FORMAT_OF(B_TYPE)

typedef PACK_OF(u32, 2) TwoWords;
typedef PACK_OF(u32, 4) FourWords;

FUNCTION void load_run(u32 format, GLOBAL const u8* tensor, u64 index, Coefficient* values) {
  const u32 bits = bits_in(format);
  u32 words[RUN];
  if (bits == 4) {
    const TwoWords pack = ((GLOBAL const TwoWords*)tensor)[index / RUN];
    EACH(l, 2) words[l] = pack.lane[l];
  }
  EACH(i, 4) if (i < bits / 8) {
    const FourWords pack = ((GLOBAL const FourWords*)tensor)[index / RUN * (bits / 8) + i];
    EACH(l, 4) words[4 * i + l] = pack.lane[l];
  }
  EACH(l, RUN) {
    const u32 code = words[l * bits / 32] >> l * bits % 32;
    values[l] = EXACT ? (Coefficient)integer_of(format, code) : (Coefficient)value_of(format, code);
  }
}

KERNEL(THREADS) thin_gemm(PRODUCT_PARAMETERS) {
  SHARED Coefficient parts[TILE_M * TILE_N][TEAM + 1];
  const Part part = part_of_block(offsets, groups, m, n);
  const u32 first_column = THREAD / TEAM * COLUMNS;

  Coefficient sums[TILE_M][COLUMNS];
  EACH(i, TILE_M) EACH(j, COLUMNS) sums[i][j] = 0;
  for (u32 step = THREAD % TEAM * RUN; step < k && part.end_row != 0; step += TEAM * RUN) {
    Coefficient right[COLUMNS][RUN];
    Coefficient right_scales[COLUMNS];
    EACH(j, COLUMNS) {
      // What overhangs reads the edge instead. It is not written.
      const u64 line = (u64)part.b_matrix * n + smaller(part.column + first_column + j, n - 1);
      load_run(B_FORMAT, b, line * ldb + step, right[j]);
      right_scales[j] =
          B_SCALED_BY == BY_block ? (Coefficient)block_scale(b_scales, line, step, k) : 1;
    }
    EACH(i, TILE_M) if (part.row + i < part.end_row) {
      const u64 line = (u64)part.a_matrix * m + part.row + i;
      Coefficient left[RUN];
      load_run(A_FORMAT, a, line * lda + step, left);
      const Coefficient scale =
          A_SCALED_BY == BY_block ? (Coefficient)block_scale(a_scales, line, step, k) : 1;
      EACH(j, COLUMNS) {
        Coefficient sum = 0;
        EACH(l, RUN) sum += left[l] * right[j][l];
        sums[i][j] += sum * (scale * right_scales[j]);
      }
    }
  }

  EACH(i, TILE_M) EACH(j, COLUMNS) parts[i * TILE_N + first_column + j][THREAD % TEAM] = sums[i][j];
  BARRIER();
  const Epilogue epilogue = EPILOGUE;
  if (THREAD < TILE_M * TILE_N) {
    Coefficient total = 0;
    for (u32 member = 0; member < TEAM; ++member) total += parts[THREAD][member];
    finish(epilogue, part, part.row + THREAD / TILE_N, part.column + THREAD % TILE_N, total);
  }
}
