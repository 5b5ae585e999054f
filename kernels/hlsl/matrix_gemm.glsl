// gemm in f16 on cooperative matrices. A workgroup makes a tile of 64 x 64, and each of its four
// subgroups a quarter of that. The operands pass through shared memory in slices 32 deep, in the
// orientation in which they are stored and with zeros past their edges. The sums leave through
// shared memory too, as only there is their layout known.
#define TILE 64
#define QUARTER 32
#define SLICE 32
#define DOWN (QUARTER / UNIT_M)
#define ACROSS (QUARTER / UNIT_N)

// A slice's lines are made of vectors of eight elements, with one more to spread them over the
// banks. `deep` says that the operand's neighbours in memory are neighbours in depth.
#define WIDTH(deep) ((deep) ? SLICE / 8 : TILE / 8)
#define PITCH(deep) (WIDTH(deep) + 1)
#define SLOT(side, depth, deep) \
  ((deep) ? (side) * PITCH(deep) + (depth) / 8 : (depth) * PITCH(deep) + (side) / 8)

const bool a_deep = TRANS_A == 0;
const bool b_deep = TRANS_B != 0;

shared uvec4 a_slice[TILE * PITCH(true)];
shared uvec4 b_slice[TILE * PITCH(true)];
shared vec4 tile_sums[TILE * TILE / 4];

// Stores the vector `at` of an operand's slice.
#define STAGE(slice, stored, first_side, sides, ld, deep)                                   \
  {                                                                                         \
    uint along = at % WIDTH(deep) * 8;                                                      \
    uint side = deep ? at / WIDTH(deep) : along;                                            \
    uint depth = deep ? along : at / WIDTH(deep);                                           \
    uvec2 one = run_in(product, first_side + side, sides, first + depth, ld, deep);         \
    uvec2 two = run_in(product, first_side + side + (deep ? 0 : 4), sides,                  \
                       first + depth + (deep ? 4 : 0), ld, deep);                           \
    uvec4 low = stored(one.x, one.y);                                                       \
    uvec4 high = stored(two.x, two.y);                                                      \
    slice[SLOT(side, depth, deep)] = uvec4(low.xz, high.xz) | uvec4(low.yw, high.yw) << 16; \
  }

void make_quarter(uint product, uvec2 corner) {
  uint row = gl_SubgroupID / 2 * QUARTER;
  uint column = gl_SubgroupID % 2 * QUARTER;
  Sum sums[DOWN][ACROSS];
  EACH(i, DOWN) EACH(j, ACROSS) sums[i][j] = Sum(0);

  for (uint first = 0; first < K; first += SLICE) {
    for (uint at = gl_LocalInvocationIndex; at < TILE * SLICE / 8; at += BLOCK) {
      STAGE(a_slice, a_stored, corner.x, M, LDA, a_deep)
      STAGE(b_slice, b_stored, corner.y, N, LDB, b_deep)
    }
    barrier();
    [[dont_unroll]] for (uint depth = 0; depth < SLICE; depth += UNIT_K) {
      Right b[ACROSS];
      EACH(j, ACROSS) {
        coopMatLoad(b[j], b_slice, SLOT(column + j * UNIT_N, depth, b_deep), PITCH(b_deep),
                    b_deep ? BY_COLUMNS : BY_ROWS);
      }
      EACH(i, DOWN) {
        Left a;
        coopMatLoad(a, a_slice, SLOT(row + i * UNIT_M, depth, a_deep), PITCH(a_deep),
                    a_deep ? BY_ROWS : BY_COLUMNS);
        EACH(j, ACROSS) sums[i][j] = coopMatMulAdd(a, b[j], sums[i][j]);
      }
    }
    barrier();
  }

  EACH(i, DOWN) EACH(j, ACROSS) {
    uint at = (row + i * UNIT_M) * TILE + column + j * UNIT_N;
    coopMatStore(sums[i][j], tile_sums, at / 4, TILE / 4, BY_ROWS);
  }
}

void main() {
  if (THIS_BLOCK >= BLOCKS) return;
  const uint down = (M + TILE - 1) / TILE;
  const uint across = (N + TILE - 1) / TILE;
  uint product = THIS_BLOCK / across / down;
  uvec2 corner = uvec2(THIS_BLOCK / across % down, THIS_BLOCK % across) * TILE;

  make_quarter(product, corner);
  barrier();
  for (uint at = gl_LocalInvocationIndex; at < TILE * TILE / 4; at += BLOCK) {
    finish(product, corner.x + at / (TILE / 4), corner.y + at % (TILE / 4) * 4, tile_sums[at]);
  }
}
