// Fused attention. A workgroup takes TILE queries of one head through the keys, TILE at a time,
// with a running maximum and sum for the softmax. Both products are those of tiles.wgsl: the scores
// stay in registers, and go through workgroup memory a slice at a time to meet v.
const PARTS = (HEAD_DIM + TILE - 1) / TILE;  // The tiles across a row of o.
const LOWEST = -1e30;

struct Head {
  item: u32,  // Of the batch.
  own: u32,
  of_keys: u32,
}

fn query_start(head: Head, query: u32) -> u32 {
  return ((head.item * SEQ + query) * HEADS + head.own) * HEAD_DIM;
}

fn key_start(head: Head, key: u32) -> u32 {
  return ((head.item * KV_SEQ + key) * KV_HEADS + head.of_keys) * HEAD_DIM;
}

fn keys_seen_by(query: u32) -> u32 {
  if CAUSAL { return min(left(query + 1 + KV_SEQ, SEQ), KV_SEQ); }
  return KV_SEQ;
}

fn scores_of(head: Head, first_query: u32, first_key: u32, thread: u32) -> Patch {
  let share = share_of(thread, true);
  let query = first_query + share.side;
  let key = first_key + share.side;
  var sum = Patch();
  for (var slice = 0u; slice < HEAD_DIM; slice += SLICE) {
    let depth = slice + share.depth;
    let count = left(HEAD_DIM, depth);
    a_slice[share.slot] = q_get(query_start(head, query) + depth, select(0, count, query < SEQ));
    b_slice[share.slot] = k_get(key_start(head, key) + depth, select(0, count, key < KV_SEQ));
    sum = add_slices(sum, thread, true, true);
  }
  return sum * Real(SCALE);
}

// Folds a value for each of four queries across the SIDE invocations that share them.
fn across_row(own: Quad, thread: u32, by_max: bool) -> Quad {
  let row = thread / SIDE * PITCH;
  a_slice[row + thread % SIDE] = own;
  workgroupBarrier();
  var folded = a_slice[row];
  for (var i = 1u; i < SIDE; i++) {
    folded = select(folded + a_slice[row + i], max(folded, a_slice[row + i]), by_max);
  }
  workgroupBarrier();
  return folded;
}

fn scale_rows(rows: Patch, by: Quad) -> Patch {
  return Patch(rows[0] * by.x, rows[1] * by.y, rows[2] * by.z, rows[3] * by.w);
}

// In these, a vector is one key's scores for four queries, and `seen` their numbers of keys.
fn masked(scores: Quad, key: u32, seen: vec4u) -> Quad {
  return select(Quad(LOWEST), scores, vec4u(key) < seen);
}

fn weight(scores: Quad, key: u32, seen: vec4u, top: Quad) -> Quad {
  return select(Quad(), exp_of(min(scores - top, Quad())), vec4u(key) < seen);
}

@compute @workgroup_size(BLOCK)
fn main(place: Place) {
  if block_of(place) >= BLOCKS { return; }
  let tile = tile_of(block_of(place), SEQ, 1);
  let own = tile.product % HEADS;
  let head = Head(tile.product / HEADS, own, own / (HEADS / KV_HEADS));
  let thread = place.thread;
  let corner = corner_of(thread);
  let query = tile.row + corner.x;
  let seen = vec4u(keys_seen_by(query), keys_seen_by(query + 1), keys_seen_by(query + 2),
                   keys_seen_by(query + 3));
  let of_v = share_of(thread, false);

  var top = Quad(LOWEST);
  var total = Quad();  // Of this invocation's keys alone.
  var sums = array<Patch, PARTS>();
  for (var first = 0u; first < keys_seen_by(tile.row + TILE - 1); first += TILE) {
    let key = first + corner.y;
    let s = transpose(scores_of(head, tile.row, first, thread));
    let own_top = max(max(masked(s[0], key, seen), masked(s[1], key + 1, seen)),
                      max(masked(s[2], key + 2, seen), masked(s[3], key + 3, seen)));
    let new_top = max(top, across_row(own_top, thread, true));
    let fade = exp_of(max(top - new_top, Quad(-700)));
    top = new_top;
    let p = Patch(weight(s[0], key, seen, top), weight(s[1], key + 1, seen, top),
                  weight(s[2], key + 2, seen, top), weight(s[3], key + 3, seen, top));
    total = total * fade + (p[0] + p[1]) + (p[2] + p[3]);

    for (var part = 0u; part < PARTS; part++) {
      var sum = scale_rows(sums[part], fade);
      let column = part * TILE + of_v.side;
      for (var slice = 0u; slice < TILE; slice += SLICE) {
        if corner.y / SLICE == slice / SLICE {
          let slot = corner.y % SLICE * PITCH + thread / SIDE;
          a_slice[slot] = p[0];
          a_slice[slot + PITCH] = p[1];
          a_slice[slot + 2 * PITCH] = p[2];
          a_slice[slot + 3 * PITCH] = p[3];
        }
        let row = first + slice + of_v.depth;
        b_slice[of_v.slot] =
            v_get(key_start(head, row) + column, select(0, left(HEAD_DIM, column), row < KV_SEQ));
        sum = add_slices(sum, thread, false, false);
      }
      sums[part] = sum;
    }
  }

  // A query that sees any key has a total of 1 or more; one that sees none gets zeros.
  total = max(across_row(total, thread, false), Quad(0.5));
  for (var part = 0u; part < PARTS; part++) {
    let column = part * TILE + corner.y;
    let rows = sums[part];
    for (var i = 0u; i < 4; i++) {
      o_put(query_start(head, query + i) + column,
            select(0, left(HEAD_DIM, column), query + i < SEQ), rows[i] / total[i]);
    }
  }
}
