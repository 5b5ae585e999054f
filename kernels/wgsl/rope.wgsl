// An invocation turns four of a head's PAIRS. They fill two runs: half a head apart, or side by
// side if the pairs are ADJACENT.
const RUNS = (PAIRS + 3) / 4;

@compute @workgroup_size(BLOCK)
fn main(place: Place) {
  let run = block_of(place) * BLOCK + place.thread;
  let head = run / RUNS;
  if head >= TOKENS * HEADS { return; }
  let token = head / HEADS;
  let pair = run % RUNS * 4;
  let count = PAIRS - pair;
  let angle = u32(positions[token / 4][token % 4]) * PAIRS + pair;
  let c = cosines_get(angle, count);
  let s = sines_get(angle, count);

  let first = 2 * head * PAIRS + select(pair, 2 * pair, ADJACENT);
  let second = first + select(u32(PAIRS), 4u, ADJACENT);
  let counts = select(vec2u(count), vec2u(2 * count, left(2 * count, 4)), ADJACENT);
  let u = x_get(first, counts.x);
  let v = x_get(second, counts.y);
  let a = select(u, Quad(u.xz, v.xz), ADJACENT);
  let b = select(v, Quad(u.yw, v.yw), ADJACENT);
  let p = a * c - b * s;
  let q = b * c + a * s;
  y_put(first, counts.x, select(p, Quad(p.x, q.x, p.y, q.y), ADJACENT));
  y_put(second, counts.y, select(q, Quad(p.z, q.z, p.w, q.w), ADJACENT));
}
