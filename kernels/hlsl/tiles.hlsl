// The matrix product that gemm, conv2d and attention share. A group of SIDE x SIDE threads makes a
// tile, each keeping PATCHES x PATCHES patches of 4 x 4 in registers, SPAN apart. PATCHES is 1 or
// 2. The operands pass through the group's memory in slices SIDE deep: one vector of each per
// thread and span.
//
// A span of a slice is kept in the orientation in which it was loaded, as SIDE lines of SIDE
// vectors. Lines 4q to 4q + 3 of column g hold the patch at depth 4q of the operand's rows (or
// columns) 4g to 4g + 3. Transposing a patch in registers costs nothing.
#define SPAN (4 * SIDE)
#define TILE (PATCHES * SPAN)
#define SLICE SIDE
#define PITCH (SIDE + 1)  // Not SIDE, which would put a column's stores in one bank.
#define SPAN_SLOTS (SLICE * PITCH)

// Not a loop. vkd3d is slow to unroll, and miscompiles an array that one such loop fills with a
// function's results and another reads.
#if ONE_PATCH
#define EACH_SPAN(index, body) { const uint index = 0; body }
#else
#define EACH_SPAN(index, body) { const uint index = 0; body } { const uint index = 1; body }
#endif

groupshared Quad a_slice[PATCHES * SPAN_SLOTS];
groupshared Quad b_slice[PATCHES * SPAN_SLOTS];

// Not a matrix type: vkd3d keeps those by columns, and glslang transposes none in f64.
struct Patch {
  Quad row[4];
};

Patch patch_of(Quad first, Quad second, Quad third, Quad fourth) {
  Patch made = {{first, second, third, fourth}};
  return made;
}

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
  sum = mad(a.yyyy, b.row[1], mad(a.xxxx, b.row[0], sum));
  return mad(a.wwww, b.row[3], mad(a.zzzz, b.row[2], sum));
}

#define COLUMN(p, lane) Quad(p.row[0].lane, p.row[1].lane, p.row[2].lane, p.row[3].lane)

Patch transposed(Patch p) {
  return patch_of(COLUMN(p, x), COLUMN(p, y), COLUMN(p, z), COLUMN(p, w));
}

#define PATCH_AT(slice, slot) \
  patch_of(slice[slot], slice[slot + PITCH], slice[slot + 2 * PITCH], slice[slot + 3 * PITCH])

// Adds the product of the slices that the group has just stored, and frees them for the next.
void add_slices(inout Sums sums, uint thread, bool a_deep, bool b_deep) {
  GroupMemoryBarrierWithGroupSync();
  [loop] for (uint depth = 0; depth < SLICE; depth += 4) {
    Patch b[PATCHES];
    EACH_SPAN(j, {
      uint slot = j * SPAN_SLOTS + depth * PITCH + thread % SIDE;
      b[j] = PATCH_AT(b_slice, slot);
      if (b_deep) b[j] = transposed(b[j]);
    })
    EACH_SPAN(i, {
      uint slot = i * SPAN_SLOTS + depth * PITCH + thread / SIDE;
      Patch a = PATCH_AT(a_slice, slot);
      if (!a_deep) a = transposed(a);
      EACH_SPAN(j, {
        Patch sum = sums.at[i][j];
        sums.at[i][j] =
            patch_of(add_row(sum.row[0], a.row[0], b[j]), add_row(sum.row[1], a.row[1], b[j]),
                     add_row(sum.row[2], a.row[2], b[j]), add_row(sum.row[3], a.row[3], b[j]));
      })
    })
  }
  GroupMemoryBarrierWithGroupSync();
}

// A thread's sums as RUNS_EACH runs, so that one copy of the code that stores a run serves all.
#define RUNS_EACH (4 * PATCHES * PATCHES)

// An index would move the sums out of registers.
Quad run_of(Sums sums, uint run) {
  Patch p = sums.at[0][0];
  if (PATCHES == 2) {
    if (run / 4 == 1) p = sums.at[0][PATCHES - 1];
    if (run / 4 == 2) p = sums.at[PATCHES - 1][0];
    if (run / 4 == 3) p = sums.at[PATCHES - 1][PATCHES - 1];
  }
  return run % 4 < 2 ? (run % 2 == 0 ? p.row[0] : p.row[1]) : (run % 2 == 0 ? p.row[2] : p.row[3]);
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
