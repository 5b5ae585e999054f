// Fused attention. A group takes TILE queries of one head through the keys, TILE at a time, with a
// running maximum and sum for the softmax. Both products are those of tiles.hlsl: the scores stay in
// registers, and go through the group's memory a slice at a time to meet v.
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

// One key's `values` for the queries from `query` on that see it, and `other` for the rest.
Quad where_seen(uint query, uint key, Quad values, Real other) {
  return Quad(key < keys_seen_by(query) ? values.x : other,
              key < keys_seen_by(query + 1) ? values.y : other,
              key < keys_seen_by(query + 2) ? values.z : other,
              key < keys_seen_by(query + 3) ? values.w : other);
}

// Each patch is transposed, so that its rows are keys.
Sums scores_of(uint head, uint first_query, uint first_key, uint thread) {
  Sums sums = (Sums)0;
  [loop] for (uint slice = 0; slice < HEAD_DIM; slice += SLICE) {
    EACH(span, PATCHES) {
      Share share = share_of(thread, span, true);
      uint query = first_query + share.side;
      uint key = first_key + share.side;
      uint depth = slice + share.depth;
      a_slice[share.slot] = q_get(query_start(head, query) + depth, count_at(query, SEQ, depth));
      b_slice[share.slot] = k_get(key_start(head, key) + depth, count_at(key, KV_SEQ, depth));
    }
    add_slices(sums, thread, true, true);
  }
  EACH(i, PATCHES) EACH(j, PATCHES) sums.at[i][j] = transposed(sums.at[i][j]) * Real(SCALE);
  return sums;
}

// Folds each vector across the SIDE threads that share its queries.
void across_row(inout Quad values[PATCHES], uint thread, bool by_max) {
  uint row = thread / SIDE * PITCH;
  EACH(span, PATCHES) a_slice[span * SPAN_SLOTS + row + thread % SIDE] = values[span];
  GroupMemoryBarrierWithGroupSync();
  EACH(first, PATCHES) values[first] = splat(by_max ? LOWEST : Real(0));
  [loop] for (uint column = 0; column < SIDE; column++) {
    EACH(i, PATCHES) {
      Quad other = a_slice[i * SPAN_SLOTS + row + column];
      if (by_max) {
        values[i] = larger(values[i], other);
      } else {
        values[i] += other;
      }
    }
  }
  GroupMemoryBarrierWithGroupSync();
}

// Adds the weights of a tile of keys times their values, for the columns from `first_column` on.
void add_values(inout Sums sums, Sums weights, uint head, uint first_key, uint first_column,
                uint thread) {
  [loop] for (uint slice = 0; slice < TILE; slice += SLICE) {
    EACH(j, PATCHES) {
      uint column = column_of(thread, j);
      if (column / SLICE == slice / SLICE) {
        EACH(i, PATCHES) EACH(r, 4) {
          a_slice[i * SPAN_SLOTS + (column % SLICE + r) * PITCH + thread / SIDE] =
              weights.at[i][j][r];
        }
      }
      Share share = share_of(thread, j, false);
      uint key = first_key + slice + share.depth;
      uint at = first_column + share.side;
      b_slice[share.slot] = v_get(key_start(head, key) + at, count_at(key, KV_SEQ, at));
    }
    add_slices(sums, thread, false, false);
  }
}

KERNEL {
  if (THIS_BLOCK >= BLOCKS) return;
  Tile tile = tile_of(THIS_BLOCK, SEQ, 1);
  uint head = tile.product;

  Quad top[PATCHES];
  Quad total[PATCHES];  // Of this thread's keys alone.
  EACH(span, PATCHES) {
    top[span] = splat(LOWEST);
    total[span] = splat(0);
  }
  Sums parts[PARTS];
  [loop] for (uint cleared = 0; cleared < PARTS; cleared++) parts[cleared] = (Sums)0;

  [loop] for (uint first = 0; first < keys_seen_by(tile.row + TILE - 1); first += TILE) {
    Sums s = scores_of(head, tile.row, first, thread);
    Quad new_top[PATCHES] = top;
    EACH(i, PATCHES) EACH(j, PATCHES) EACH(r, 4) {
      uint key = first + column_of(thread, j) + r;
      new_top[i] =
          larger(new_top[i], where_seen(tile.row + row_of(thread, i), key, s.at[i][j][r], LOWEST));
    }
    across_row(new_top, thread, true);

    Quad fade[PATCHES];
    EACH(n, PATCHES) {
      fade[n] = exp_of(larger(top[n] - new_top[n], splat(-700)));
      top[n] = new_top[n];
      total[n] *= fade[n];
      EACH(j, PATCHES) EACH(r, 4) {
        Quad power = exp_of(smaller(s.at[n][j][r] - top[n], splat(0)));
        uint key = first + column_of(thread, j) + r;
        s.at[n][j][r] = where_seen(tile.row + row_of(thread, n), key, power, 0);
        total[n] += s.at[n][j][r];
      }
    }

    [loop] for (uint part = 0; part < PARTS; part++) {
      Sums sums = parts[part];
      EACH(i, PATCHES) EACH(j, PATCHES) EACH(r, 4) sums.at[i][j][r] *= fade[i][r];
      add_values(sums, s, head, first, part * TILE, thread);
      parts[part] = sums;
    }
  }

  across_row(total, thread, false);
  [loop] for (uint part = 0; part < PARTS; part++) {
    Sums sums = parts[part];
    EACH(i, PATCHES) EACH(j, PATCHES) EACH(r, 4) {
      uint query = tile.row + row_of(thread, i) + r;
      uint column = part * TILE + column_of(thread, j);
      // A query that sees any key has a total of 1 or more; one that sees none gets zeros.
      o_put(query_start(head, query) + column, count_at(query, SEQ, column),
            sums.at[i][j][r] / larger(total[i][r], Real(0.5)));
    }
  }
}
