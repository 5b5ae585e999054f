// The matrix product that gemm, conv2d and attention share. A group of SIDE x SIDE threads makes a
// tile, each keeping PATCHES x PATCHES patches of 4 x 4 in registers, SPAN apart. The operands pass
// through the group's memory in slices SIDE deep: one vector of each per thread and span.
//
// A span of a slice is kept in the orientation in which it was loaded, as SIDE lines of SIDE
// vectors. Lines 4q to 4q + 3 of column g hold the patch at depth 4q of the operand's rows (or
// columns) 4g to 4g + 3. Transposing a patch in registers costs nothing. patch[i] is its row i.
#define SPAN (4 * SIDE)
#define TILE (PATCHES * SPAN)
#define SLICE SIDE
#define PITCH (SIDE + 1)  // Not SIDE, which would put a column's stores in one bank.
#define SPAN_SLOTS (SLICE * PITCH)

// Takes i or j. vkd3d's time to compile grows with each loop that it unrolls, even of one turn.
#if ONE_PATCH
static const uint i = 0;
static const uint j = 0;
#define EACH_SPAN(index)
#else
#define EACH_SPAN(index) EACH(index, PATCHES)
#endif

groupshared Quad a_slice[PATCHES * SPAN_SLOTS];
groupshared Quad b_slice[PATCHES * SPAN_SLOTS];

struct Sums {
  Patch at[PATCHES][PATCHES];
};

// The vector of a slice's span that a thread loads, and where it keeps it.
struct Share {
  uint side;  // Its first row of a, or column of b, within the tile.
  uint depth;
  uint slot;
};

// `deep` says that the operand's neighbours in memory are neighbours in depth.
Share share_of(uint thread, uint span, bool deep) {
  uint side = deep ? thread / (SLICE / 4) : thread % SIDE * 4;
  Share share;
  share.side = span * SPAN + side;
  share.depth = deep ? thread % (SLICE / 4) * 4 : thread / SIDE;
  share.slot = span * SPAN_SLOTS + (share.depth + side % 4) * PITCH + side / 4;
  return share;
}

// The first row and column of one of a thread's patches, within the tile.
uint row_of(uint thread, uint span) { return span * SPAN + thread / SIDE * 4; }
uint column_of(uint thread, uint span) { return span * SPAN + thread % SIDE * 4; }

Quad add_row(Quad sum, Quad a, Patch b) {
  return mad(a.wwww, b[3], mad(a.zzzz, b[2], mad(a.yyyy, b[1], mad(a.xxxx, b[0], sum))));
}

// glslang's own takes no f64.
Patch transposed(Patch p) {
  return Patch(p[0].x, p[1].x, p[2].x, p[3].x, p[0].y, p[1].y, p[2].y, p[3].y,
               p[0].z, p[1].z, p[2].z, p[3].z, p[0].w, p[1].w, p[2].w, p[3].w);
}

#define PATCH_AT(slice, slot) \
  Patch(slice[slot], slice[slot + PITCH], slice[slot + 2 * PITCH], slice[slot + 3 * PITCH])

// Adds the product of the slices that the group has just stored, and frees them for the next.
void add_slices(inout Sums sums, uint thread, bool a_deep, bool b_deep) {
  GroupMemoryBarrierWithGroupSync();
  [loop] for (uint depth = 0; depth < SLICE; depth += 4) {
    Patch b[PATCHES];
    EACH_SPAN(j) {
      uint slot = j * SPAN_SLOTS + depth * PITCH + thread % SIDE;
      b[j] = PATCH_AT(b_slice, slot);
      if (b_deep) b[j] = transposed(b[j]);
    }
    EACH_SPAN(i) {
      uint slot = i * SPAN_SLOTS + depth * PITCH + thread / SIDE;
      Patch a = PATCH_AT(a_slice, slot);
      if (!a_deep) a = transposed(a);
      EACH_SPAN(j) {
        Patch sum = sums.at[i][j];
        sums.at[i][j] = Patch(add_row(sum[0], a[0], b[j]), add_row(sum[1], a[1], b[j]),
                              add_row(sum[2], a[2], b[j]), add_row(sum[3], a[3], b[j]));
      }
    }
  }
  GroupMemoryBarrierWithGroupSync();
}

// A thread's sums as RUNS_EACH runs, so that one copy of the code that stores a run serves all.
#define RUNS_EACH (4 * PATCHES * PATCHES)

void list_runs(Sums sums, out Quad runs[RUNS_EACH]) {
  EACH_SPAN(i) EACH_SPAN(j) EACH(r, 4) runs[(i * PATCHES + j) * 4 + r] = sums.at[i][j][r];
}

// The row and the first column of one of them, within the tile.
uint2 place_of(uint thread, uint run) {
  return uint2(row_of(thread, run / 4 / PATCHES) + run % 4, column_of(thread, run / 4 % PATCHES));
}

// Which tile a group makes, of which of several products of `rows` x `columns`.
struct Tile {
  uint product;
  uint row;
  uint column;
};

Tile tile_of(uint block, uint rows, uint columns) {
  uint down = (rows + TILE - 1) / TILE;
  uint across = (columns + TILE - 1) / TILE;
  Tile tile = {block / across / down, block / across % down * TILE, block % across * TILE};
  return tile;
}
