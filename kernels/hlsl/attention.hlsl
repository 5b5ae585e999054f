// Fused attention. A group takes TILE queries of one head through the keys, TILE at a time, with a
// running maximum and sum for the softmax. Both products are those of tiles.hlsl: the scores stay
// in registers, and go through the group's memory a slice at a time to meet v.
//
// A vector of scores, maxima or totals is for the four queries of one of a thread's patches.
#define PARTS ((HEAD_DIM + TILE - 1) / TILE)  // The tiles across a row of o.
#define LOWEST Real(-1e30)

// `head` counts through the whole batch.
uint query_start(uint head, uint query) {
  return ((head / HEADS * SEQ + query) * HEADS + head % HEADS) * HEAD_DIM;
}

uint key_start(uint head, uint key) {
  return ((head / HEADS * KV_SEQ + key) * KV_HEADS + head % HEADS / (HEADS / KV_HEADS)) * HEAD_DIM;
}

uint keys_seen_by(uint query) {
  return CAUSAL ? min(left(query + 1 + KV_SEQ, SEQ), KV_SEQ) : KV_SEQ;
}

// The elements from `column` on of a row of q, k, v or o.
uint count_at(uint row, uint rows, uint column) {
  return row < rows && column < HEAD_DIM ? rest(HEAD_DIM, column) : 0;
}

// One key's scores for four queries, which see so many keys.
Quad masked(Quad products, uint key, uint4 seen) {
  Quad scores = products * Real(SCALE);
  return Quad(key < seen.x ? scores.x : LOWEST, key < seen.y ? scores.y : LOWEST,
              key < seen.z ? scores.z : LOWEST, key < seen.w ? scores.w : LOWEST);
}

Quad weight(Quad scores, Quad top) { return exp_of(scores - top) * Quad(scores > LOWEST); }

// Of a tile of queries and one of keys.
Sums products_of(uint head, uint first_query, uint first_key, uint thread) {
  Sums sums = (Sums)0;
  [loop] for (uint slice = 0; slice < HEAD_DIM; slice += SLICE) {
    EACH_SPAN(i, {
      Share share = share_of(thread, i, true);
      uint query = first_query + share.side;
      uint key = first_key + share.side;
      uint depth = slice + share.depth;
      a_slice[share.slot] = q_get(query_start(head, query) + depth, count_at(query, SEQ, depth));
      b_slice[share.slot] = k_get(key_start(head, key) + depth, count_at(key, KV_SEQ, depth));
    })
    add_slices(sums, thread, true, true);
  }
  return sums;
}

// Folds each vector across the SIDE threads that share its queries.
void across_row(inout Quad values[PATCHES], uint thread, bool by_max) {
  uint row = thread / SIDE * PITCH;
  EACH_SPAN(i, a_slice[i * SPAN_SLOTS + row + thread % SIDE] = values[i];)
  GroupMemoryBarrierWithGroupSync();
  EACH_SPAN(i, values[i] = splat(by_max ? LOWEST : Real(0));)
  [loop] for (uint column = 0; column < SIDE; column++) {
    EACH_SPAN(i, {
      Quad other = a_slice[i * SPAN_SLOTS + row + column];
      if (by_max) {
        values[i] = larger(values[i], other);
      } else {
        values[i] += other;
      }
    })
  }
  GroupMemoryBarrierWithGroupSync();
}

// Each query's row times its factor.
Sums scaled(Sums sums, Quad by[PATCHES]) {
  EACH_SPAN(i, EACH_SPAN(j, {
    Patch p = sums.at[i][j];
    sums.at[i][j] =
        patch_of(p.row[0] * by[i].x, p.row[1] * by[i].y, p.row[2] * by[i].z, p.row[3] * by[i].w);
  }))
  return sums;
}

// Adds the weights of a tile of keys times their values, for the columns from `first_column` on.
void add_values(inout Sums sums, Sums weights, uint head, uint first_key, uint first_column,
                uint thread) {
  [loop] for (uint slice = 0; slice < TILE; slice += SLICE) {
    // One span of the keys has this slice.
    uint key_in_span = column_of(thread, 0);
    if (key_in_span / SLICE == slice % SPAN / SLICE) {
      uint slot = key_in_span % SLICE * PITCH + thread / SIDE;
      EACH_SPAN(i, {
        Patch p = weights.at[i][0];
        if (slice >= SPAN) p = weights.at[i][PATCHES - 1];
        a_slice[i * SPAN_SLOTS + slot] = p.row[0];
        a_slice[i * SPAN_SLOTS + slot + PITCH] = p.row[1];
        a_slice[i * SPAN_SLOTS + slot + 2 * PITCH] = p.row[2];
        a_slice[i * SPAN_SLOTS + slot + 3 * PITCH] = p.row[3];
      })
    }
    EACH_SPAN(j, {
      Share share = share_of(thread, j, false);
      uint key = first_key + slice + share.depth;
      uint at = first_column + share.side;
      b_slice[share.slot] = v_get(key_start(head, key) + at, count_at(key, KV_SEQ, at));
    })
    add_slices(sums, thread, false, false);
  }
}

KERNEL {
  if (THIS_BLOCK >= BLOCKS) return;
  Tile tile = tile_of(THIS_BLOCK, SEQ, 1);
  uint head = tile.product;

  uint4 seen[PATCHES];
  Quad top[PATCHES];
  Quad total[PATCHES];  // Of this thread's keys alone.
  EACH_SPAN(i, {
    uint query = tile.row + row_of(thread, i);
    seen[i] = uint4(keys_seen_by(query), keys_seen_by(query + 1), keys_seen_by(query + 2),
                    keys_seen_by(query + 3));
    top[i] = splat(LOWEST);
    total[i] = splat(0);
  })
  Sums parts[PARTS];
  [loop] for (uint cleared = 0; cleared < PARTS; cleared++) parts[cleared] = (Sums)0;

  [loop] for (uint first = 0; first < keys_seen_by(tile.row + TILE - 1); first += TILE) {
    Sums s = products_of(head, tile.row, first, thread);
    Quad new_top[PATCHES] = top;
    EACH_SPAN(j, {
      uint key = first + column_of(thread, j);
      EACH_SPAN(i, {
        Patch p = transposed(s.at[i][j]);  // Its rows are now keys.
        p = patch_of(masked(p.row[0], key, seen[i]), masked(p.row[1], key + 1, seen[i]),
                     masked(p.row[2], key + 2, seen[i]), masked(p.row[3], key + 3, seen[i]));
        Quad own_top = larger(larger(p.row[0], p.row[1]), larger(p.row[2], p.row[3]));
        new_top[i] = larger(new_top[i], own_top);
        s.at[i][j] = p;
      })
    })
    across_row(new_top, thread, true);

    Quad fade[PATCHES];
    EACH_SPAN(i, {
      fade[i] = exp_of(top[i] - new_top[i]);
      top[i] = new_top[i];
      total[i] *= fade[i];
      EACH_SPAN(j, {
        Patch p = s.at[i][j];
        p = patch_of(weight(p.row[0], top[i]), weight(p.row[1], top[i]),
                     weight(p.row[2], top[i]), weight(p.row[3], top[i]));
        total[i] += (p.row[0] + p.row[1]) + (p.row[2] + p.row[3]);
        s.at[i][j] = p;
      })
    })

    [loop] for (uint part = 0; part < PARTS; part++) {
      Sums sums = scaled(parts[part], fade);
      add_values(sums, s, head, first, part * TILE, thread);
      parts[part] = sums;
    }
  }

  across_row(total, thread, false);
  // A query that sees any key has a total of 1 or more; one that sees none gets zeros.
  EACH_SPAN(i, total[i] = 1 / larger(total[i], splat(0.5));)
  [loop] for (uint part = 0; part < PARTS; part++) {
    Sums sums = scaled(parts[part], total);
    [loop] for (uint run = 0; run < RUNS_EACH; run++) {
      uint2 place = uint2(tile.row, part * TILE) + place_of(thread, run);
      o_put(query_start(head, place.x) + place.y, count_at(place.x, SEQ, place.y),
            run_of(sums, run));
    }
  }
}
