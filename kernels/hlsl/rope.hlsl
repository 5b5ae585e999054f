// A thread turns four of a head's PAIRS. They fill two runs: half a head apart, or side by side if
// the pairs are ADJACENT.
#define RUNS ((PAIRS + 3) / 4)

KERNEL {
  uint run = THIS_BLOCK * BLOCK + thread;
  uint head = run / RUNS;
  if (head >= TOKENS * HEADS) return;
  uint pair = run % RUNS * 4;
  uint count = rest(PAIRS, pair);
  uint angle = uint(positions_one(head / HEADS)) * PAIRS + pair;
  Quad c = cosines_get(angle, count);
  Quad s = sines_get(angle, count);

#if ADJACENT
  uint first = 2 * (head * PAIRS + pair);
  Quad u = x_get(first, 2 * count);
  Quad v = x_get(first + 4, left(2 * count, 4));
  y_put(first, 2 * count, u * c.xxyy + u.yxwz * s.xxyy * Quad(-1, 1, -1, 1));
  y_put(first + 4, left(2 * count, 4), v * c.zzww + v.yxwz * s.zzww * Quad(-1, 1, -1, 1));
#else
  uint first = 2 * head * PAIRS + pair;
  Quad a = x_get(first, count);
  Quad b = x_get(first + PAIRS, count);
  y_put(first, count, a * c - b * s);
  y_put(first + PAIRS, count, b * c + a * s);
#endif
}
