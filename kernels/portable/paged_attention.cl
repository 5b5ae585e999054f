// Attention over a cache with pages (if PAGE_SIZE is not 0) or UNEVEN lengths, made for decoding. A
// block takes one query in GROUP heads that share their keys, and every `splits`-th tile of TILE
// keys, so that few sequences still fill a GPU. A thread scores whole keys, and then adds its own
// columns of their values. Each block leaves its sums, largest score and total for join_splits.cl.

#define SLOTS ((HEAD_DIM + THREADS - 1) / THREADS)

typedef struct {
  u64 starts[TILE];  // Of each key's head, in k and v.
  real queries[GROUP][HEAD_DIM];
  real weights[GROUP][TILE];
  real largest[GROUP];
  real shrink[GROUP];
} Scratch;

FUNCTION void score(IN_SHARED Scratch* scratch, GLOBAL const Pack* key, u32 place) {
  real sums[GROUP];
  EACH(g, GROUP) sums[g] = 0;
  for (u32 i = 0; i < HEAD_DIM / LANES; ++i) {
    const Pack pack = key[i];
    EACH(l, LANES) {
      const real element = WIDEN(TYPE, pack.lane[l]);
      EACH(g, GROUP) sums[g] += element * scratch->queries[g][i * LANES + l];
    }
  }
  EACH(g, GROUP) scratch->weights[g][place] = sums[g];
}

// Turns `count` scores into weights, after and before barriers of its own.
FUNCTION void weigh(IN_SHARED Scratch* scratch, u32 count) {
  BARRIER();
  EACH_PACK(g, GROUP) {
    real largest = scratch->largest[g];
    for (u32 key = 0; key < count; ++key) largest = larger(largest, scratch->weights[g][key]);
    scratch->shrink[g] = MATH(exp)(scratch->largest[g] - largest);
    scratch->largest[g] = largest;
  }
  BARRIER();
  EACH_PACK(key, count) {
    EACH(g, GROUP)
    scratch->weights[g][key] = MATH(exp)(scratch->weights[g][key] - scratch->largest[g]);
  }
  BARRIER();
}

// `sequence_rows` counts a sequence's pages, or its keys if there are none.
KERNEL(THREADS)
paged_attention(GLOBAL const Element* RESTRICT q, GLOBAL const Element* RESTRICT k,
                GLOBAL const Element* RESTRICT v, GLOBAL const int* page_table,
                GLOBAL const int* lengths, GLOBAL real* RESTRICT parts, u32 seq, u32 kv_seq,
                u32 sequence_rows, u32 heads, u32 kv_heads, u32 splits, real scale) {
  SHARED Scratch scratch;
  const u32 split = BLOCK % splits;
  const u64 row = (u64)(BLOCK / splits) * GROUP;  // Of q and o.
  const u32 kv_head = (u32)(row % heads) / (heads / kv_heads);
  const u32 item = (u32)(row / heads / seq);
  const u32 hidden = CAUSAL ? seq - 1 - (u32)(row / heads % seq) : 0;
  const u32 seen = (UNEVEN ? (u32)lengths[item] : kv_seq) - hidden;

  EACH_PACK(i, GROUP * HEAD_DIM) {
    scratch.queries[i / HEAD_DIM][i % HEAD_DIM] = scale * WIDEN(TYPE, q[row * HEAD_DIM + i]);
  }
  EACH_PACK(g, GROUP) scratch.largest[g] = MINUS_INFINITY;
  real sums[GROUP][SLOTS];
  real totals[GROUP];
  EACH(g, GROUP) {
    totals[g] = 0;
    for (u32 slot = 0; slot < SLOTS; ++slot) sums[g][slot] = 0;
  }

  for (u32 first = split * TILE; first < seen; first += splits * TILE) {
    const u32 count = smaller(seen - first, TILE);
    BARRIER();
    for (u32 place = THREAD; place < count; place += THREADS) {
      const u32 key = first + place;
#if PAGE_SIZE == 0
      const u64 at = (u64)item * sequence_rows + key;
#else
      const u64 page = page_table[(u64)item * sequence_rows + key / PAGE_SIZE];
      const u64 at = page * PAGE_SIZE + key % PAGE_SIZE;
#endif
      scratch.starts[place] = (at * kv_heads + kv_head) * HEAD_DIM;
      score(&scratch, (GLOBAL const Pack*)(k + scratch.starts[place]), place);
    }
    weigh(&scratch, count);
    EACH(g, GROUP) {
      totals[g] *= scratch.shrink[g];
      for (u32 slot = 0; slot < SLOTS; ++slot) sums[g][slot] *= scratch.shrink[g];
    }
    for (u32 place = 0; place < count; ++place) {
      EACH(g, GROUP) totals[g] += scratch.weights[g][place];
      for (u32 slot = 0; slot < SLOTS; ++slot) {
        const u32 column = smaller(slot * THREADS + THREAD, HEAD_DIM - 1);
        const real value = WIDEN(TYPE, v[scratch.starts[place] + column]);
        EACH(g, GROUP) sums[g][slot] += scratch.weights[g][place] * value;
      }
    }
  }

  BARRIER();
  EACH(g, GROUP) {
    GLOBAL real* part = parts + ((row + g) * splits + split) * (HEAD_DIM + 2);
    for (u32 slot = 0; slot < SLOTS; ++slot) {
      if (slot * THREADS + THREAD < HEAD_DIM) part[slot * THREADS + THREAD] = sums[g][slot];
    }
    if (THREAD == 0) {
      part[HEAD_DIM] = scratch.largest[g];
      part[HEAD_DIM + 1] = totals[g];
    }
  }
}
