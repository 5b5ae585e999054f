// A matrix of 8 or 4 bits as an operand of tile.h or matrix_tile.cuh. On its way to shared memory
// it is widened to TYPE, and multiplied by its block scales.

typedef struct {
  GLOBAL const u8* tensor;
  Window window;  // In values.
  u32 format;
  bool along_depth;
  bool has_block_scales;
  GLOBAL const u8* scales;
  u64 first_line;  // Of this matrix among the scales.
} NarrowMatrix;

FUNCTION ElementQuad read_narrow(NarrowMatrix matrix, u32 row, u32 column) {
  const u32 count = count_inside(matrix.window, row, column);
  const u64 index = index_in(matrix.window, row, column);
  const u32 bits = bits_in(matrix.format);
  Quad quad;
  if (count == 4 && quads_are_aligned(matrix.window)) {
    const u32 codes = bits == 8 ? ((GLOBAL const u32*)matrix.tensor)[index / 4]
                                : ((GLOBAL const u16*)matrix.tensor)[index / 4];
    EACH(l, 4) quad.lane[l] = value_of(matrix.format, codes >> l * bits);
  } else {
    EACH(l, 4) quad.lane[l] = l < count ? value_at(matrix.format, matrix.tensor, index + l) : 0;
  }
  const u32 depth = matrix.along_depth ? matrix.window.columns : matrix.window.rows;
  real scale = 1;
  ElementQuad widened;
  EACH(l, 4) {
    const bool is_new = !matrix.along_depth || l % (SCALE_BLOCK % 4 == 0 ? 4 : 2) == 0;
    if (matrix.has_block_scales && is_new && l < count) {
      scale =
          block_scale(matrix.scales, matrix.first_line + (matrix.along_depth ? row : column + l),
                      matrix.along_depth ? column + l : row, depth);
    }
    widened.lane[l] = NARROW(TYPE, quad.lane[l] * scale);
  }
  return widened;
}

#if NARROW_A
#define LEFT NarrowMatrix
#define READ_LEFT read_narrow
#endif
#if NARROW_B
#define RIGHT NarrowMatrix
#define READ_RIGHT read_narrow
#endif
