// tile.h on the matrix units: one TILE_M x TILE_N tile of a 16-bit product, with sums in f32.
//
// A wave owns WAVE_M x WAVE_N of the tile. At 64 x 64 it reads 8 operands from shared memory for 16
// products, which leaves the units, not that memory, as the limit. The block goes through the depth
// in slabs of TILE_K, in a ring of STAGES: while it multiplies one, the others are on their way,
// and each costs one barrier. WHOLE_CHUNKS_A and WHOLE_CHUNKS_B are as slab.cuh describes.

#ifdef WHOLE_QUADS
FUNCTION Located locate(Patches patches, u32 pixel, u32 column) {
  const Position at = position_in_image(patches, pixel, column);
  return {patches.image + (at.inside ? at.index : 0), at.inside};
}
#endif
#ifndef LEFT
#define LEFT Matrix
#endif
#ifndef RIGHT
#define RIGHT Matrix
#endif

template <class Source, class To, bool WholeChunks>
struct CopyFrom : SlabCopy<To, WholeChunks> {};

#ifdef NARROW_B
// A narrow operand is widened in registers.
template <class To, bool WholeChunks>
struct CopyFrom<NarrowMatrix, To, WholeChunks> : SlabCopy<To, WholeChunks> {
  FUNCTION void start(To&, NarrowMatrix source, Place first) {
    EACH(pass, this->passes) {
      if (!this->takes_part(pass)) continue;
      const Place place = this->place_of(pass);
      u32 words[4];
      EACH(half, 2) {
        const ElementQuad quad =
            read_narrow(source, first.row + place.row, first.column + place.column + 4 * half);
        EACH(l, 2) words[2 * half + l] = quad.lane[2 * l] | (u32)quad.lane[2 * l + 1] << 16;
      }
      this->carried[pass] = Chunk{words[0], words[1], words[2], words[3]};
    }
  }
  FUNCTION void finish(To& to) {
    EACH(pass, this->passes)
    if (this->takes_part(pass)) *this->target_of(to, pass) = this->carried[pass];
  }
};
#endif

#define WAVE_ROW (WAVE_IN_BLOCK / (TILE_N / WAVE_N) * WAVE_M)
#define WAVE_COLUMN (WAVE_IN_BLOCK % (TILE_N / WAVE_N) * WAVE_N)
#define OWN_M (WAVE_M / 16 * LANE_ROWS)
#define OWN_N (WAVE_N / 16 * 4)

typedef Slab<TRANS_A ? TILE_K : TILE_M, TRANS_A ? TILE_M : TILE_K> LeftSlab;
typedef Slab<TRANS_B ? TILE_N : TILE_K, TRANS_B ? TILE_K : TILE_N> RightSlab;

struct Slabs {
  LeftSlab a[STAGES];
  RightSlab b[STAGES];
};
#define DECLARE_SLABS(name) Slabs& name = *(Slabs*)shared_chunks

// A thread's part of the tile: at[i][j] starts at [own_row(i), own_column(j)].
struct Sums {
  Quad at[OWN_M][OWN_N / 4];
};

FUNCTION u32 own_row(u32 i) {
  return WAVE_ROW + i / LANE_ROWS * 16 + quad_place(i % LANE_ROWS).row;
}
FUNCTION u32 own_column(u32 j) { return WAVE_COLUMN + j * 16 + quad_place(0).column; }

struct StageCopy {
  CopyFrom<LEFT, LeftSlab, WHOLE_CHUNKS_A> left;
  CopyFrom<RIGHT, RightSlab, WHOLE_CHUNKS_B> right;

  FUNCTION void start(Slabs* slabs, u32 stage, LEFT a, RIGHT b, u32 row, u32 column, u32 depth) {
    left.start(slabs->a[stage], a, TRANS_A ? Place{depth, row} : Place{row, depth});
    right.start(slabs->b[stage], b, TRANS_B ? Place{column, depth} : Place{depth, column});
  }
  FUNCTION void finish(Slabs* slabs, u32 stage) {
    left.finish(slabs->a[stage]);
    right.finish(slabs->b[stage]);
    close_group_of_copies();
  }
};

// The tile of a x b that starts at [row, column]. The whole block must call it, and must pass a
// barrier before it calls it again.
FUNCTION void multiply_tile(Slabs* slabs, LEFT a, RIGHT b, u32 row, u32 column, u32 depth,
                            Sums* sums) {
  // Slabs past the end are zeros that nothing reads. They keep the count of groups in step.
  StageCopy copy;
  EACH(stage, STAGES - 1) {
    copy.start(slabs, stage, a, b, row, column, stage * TILE_K);
    copy.finish(slabs, stage);
  }

  WaveSums<WAVE_M / 16, WAVE_N / 16> products;
  products.clear();
  u32 stage = 0;
  u32 spent = STAGES - 1;
#pragma unroll 1
  for (u32 done = 0; done < depth; done += TILE_K) {
    wait_for_copies<STAGES - 2>();
    BARRIER();  // `stage` has arrived, and no wave still reads `spent`.
    copy.start(slabs, spent, a, b, row, column, done + (STAGES - 1) * TILE_K);
    EACH(step, TILE_K / 16) {
      Operand left[WAVE_M / 16];
      EACH(i, WAVE_M / 16) {
        left[i] = operand_in<!TRANS_A>(slabs->a[stage], left_side, WAVE_ROW + 16 * i, 16 * step);
      }
      products.add<TRANS_B>(left, slabs->b[stage], WAVE_COLUMN, 16 * step);
    }
    copy.finish(slabs, spent);
    spent = stage;
    stage = stage + 1 < STAGES ? stage + 1 : 0;
  }
  wait_for_copies<0>();

  EACH(i, OWN_M) EACH(j, OWN_N / 4) {
    quad_of(products.at[i / LANE_ROWS][j], i % LANE_ROWS, sums->at[i][j].lane);
  }
}
