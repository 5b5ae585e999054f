// One TILE_M x TILE_N tile of a matrix product: the loop nest of gemm, conv2d and attention.
//
// The block goes through the depth in slabs of TILE_K, which it keeps in shared memory with the
// depth outermost. A thread holds OWN_M x OWN_N sums in registers (8 x 8 in the largest tile: 64
// FMAs for four 16-byte reads). Its rows and columns come in fours that lie far apart, so that
// neighbouring threads read neighbouring quads and meet in no bank. While it multiplies one slab,
// the next is on its way into registers; with two buffers, each slab costs one barrier.
//
// TRANS_A and TRANS_B say that an operand is stored transposed. The left one is a Matrix, unless
// LEFT and READ_LEFT name another type and its read_quad; and so for RIGHT.

#ifndef LEFT
#define LEFT Matrix
#define READ_LEFT read_quad
#endif
#ifndef RIGHT
#define RIGHT Matrix
#define READ_RIGHT read_quad
#endif

#define THREADS_M (TILE_M / OWN_M)
#define THREADS_N (TILE_N / OWN_N)
#define THREADS (THREADS_M * THREADS_N)
#define THREAD_M (THREAD / THREADS_N)
#define THREAD_N (THREAD % THREADS_N)

// A slab is TILE_K lines of `width` reals. The spare quad spreads a transposing store over banks.
#define LINE_QUADS(width) ((width) / 4 + 1)
#define SLAB_QUADS(width) (TILE_K * LINE_QUADS(width))
// How many quads of a slab each thread carries.
#define CARRIED(width) ((TILE_K * (width) / 4 + THREADS - 1) / THREADS)

typedef struct {
  Quad a[2][SLAB_QUADS(TILE_M)];
  Quad b[2][SLAB_QUADS(TILE_N)];
} Slabs;
#define DECLARE_SLABS(name) SHARED Slabs name

// A thread's part of the tile: at[i][j] starts at [own_row(i), own_column(j)].
typedef struct {
  Quad at[OWN_M][OWN_N / 4];
} Sums;

FUNCTION u32 own_row(u32 i) { return (i / 4 * THREADS_M + THREAD_M) * 4 + i % 4; }
FUNCTION u32 own_column(u32 j) { return (j * THREADS_N + THREAD_N) * 4; }

FUNCTION void clear(Sums* sums) {
  EACH(i, OWN_M) EACH(j, OWN_N / 4) EACH(l, 4) sums->at[i][j].lane[l] = 0;
}

// The place in a slab of a quad that this thread carries. It runs along the depth if the operand is
// stored that way, and else across.
typedef struct {
  bool exists;
  u32 depth;
  u32 across;
} Spot;

FUNCTION Spot spot_of(u32 carried, u32 width, bool along_depth) {
  const u32 quads = TILE_K * width / 4;
  const u32 index = carried * THREADS + THREAD;
  Spot spot;
  spot.exists = quads % THREADS == 0 || index < quads;
  spot.depth = along_depth ? index % (TILE_K / 4) * 4 : index / (width / 4);
  spot.across = along_depth ? index / (TILE_K / 4) : index % (width / 4) * 4;
  return spot;
}

FUNCTION void put_quad(IN_SHARED Quad* slab, u32 width, bool along_depth, Spot spot,
                       ElementQuad stored) {
  Quad quad;
  EACH(l, 4) quad.lane[l] = WIDEN(TYPE, stored.lane[l]);
  IN_SHARED Quad* to = slab + spot.depth * LINE_QUADS(width) + spot.across / 4;
  if (along_depth) {
    EACH(l, 4) to[l * LINE_QUADS(width)].lane[spot.across % 4] = quad.lane[l];
  } else {
    *to = quad;
  }
}

FUNCTION void multiply_slabs(IN_SHARED const Quad* a, IN_SHARED const Quad* b, Sums* sums) {
  EACH(k, TILE_K) {
    Quad left[OWN_M / 4];
    Quad right[OWN_N / 4];
    EACH(i, OWN_M / 4) left[i] = a[k * LINE_QUADS(TILE_M) + i * THREADS_M + THREAD_M];
    EACH(j, OWN_N / 4) right[j] = b[k * LINE_QUADS(TILE_N) + j * THREADS_N + THREAD_N];
    EACH(i, OWN_M) EACH(j, OWN_N / 4) EACH(l, 4) {
      sums->at[i][j].lane[l] += left[i / 4].lane[i % 4] * right[j].lane[l];
    }
  }
}

typedef struct {
  ElementQuad a[CARRIED(TILE_M)];
  ElementQuad b[CARRIED(TILE_N)];
} Carried;

FUNCTION void fetch_slabs(LEFT a, RIGHT b, u32 row, u32 column, u32 depth, Carried* carried) {
  EACH(i, CARRIED(TILE_M)) {
    const Spot spot = spot_of(i, TILE_M, !TRANS_A);
    const u32 m = row + spot.across;
    const u32 k = depth + spot.depth;
    if (spot.exists) carried->a[i] = READ_LEFT(a, TRANS_A ? k : m, TRANS_A ? m : k);
  }
  EACH(i, CARRIED(TILE_N)) {
    const Spot spot = spot_of(i, TILE_N, TRANS_B);
    const u32 n = column + spot.across;
    const u32 k = depth + spot.depth;
    if (spot.exists) carried->b[i] = READ_RIGHT(b, TRANS_B ? n : k, TRANS_B ? k : n);
  }
}

FUNCTION void put_slabs(IN_SHARED Slabs* slabs, u32 buffer, const Carried* carried) {
  EACH(i, CARRIED(TILE_M)) {
    const Spot spot = spot_of(i, TILE_M, !TRANS_A);
    if (spot.exists) put_quad(slabs->a[buffer], TILE_M, !TRANS_A, spot, carried->a[i]);
  }
  EACH(i, CARRIED(TILE_N)) {
    const Spot spot = spot_of(i, TILE_N, TRANS_B);
    if (spot.exists) put_quad(slabs->b[buffer], TILE_N, TRANS_B, spot, carried->b[i]);
  }
}

// The tile of a x b that starts at [row, column]. The whole block must call it, and must pass a
// barrier before it calls it again.
FUNCTION void multiply_tile(IN_SHARED Slabs* slabs, LEFT a, RIGHT b, u32 row, u32 column, u32 depth,
                            Sums* sums) {
  Carried carried;
  clear(sums);
  fetch_slabs(a, b, row, column, 0, &carried);
  u32 done = 0;
  do {
    const u32 buffer = done / TILE_K % 2;
    put_slabs(slabs, buffer, &carried);
    BARRIER();
    done += TILE_K;
    fetch_slabs(a, b, row, column, done, &carried);
    multiply_slabs(slabs->a[buffer], slabs->b[buffer], sums);
  } while (done < depth);
}
