// out[i] = MAP(a[i], b[i]), one chunk a block. Whole chunks move as packs with no bounds to check;
// only the last block goes element by element. A MAP of one input never loads `b`.

FUNCTION real map_copy(real a, real b) { return a; }
FUNCTION real map_scale(real a, real b) { return 3 * a; }
FUNCTION real map_add(real a, real b) { return a + b; }
FUNCTION real map_triad(real a, real b) { return a + 3 * b; }
FUNCTION real map_relu(real a, real b) { return apply_relu(a); }
FUNCTION real map_gelu(real a, real b) { return apply_gelu(a); }
FUNCTION real map_silu(real a, real b) { return apply_silu(a); }
FUNCTION real map_swiglu(real a, real b) { return apply_silu(a) * b; }
FUNCTION real map_exp(real a, real b) { return apply_exp(a); }

FUNCTION Element map_one(Element a, Element b) {
  return NARROW(TYPE, MAP(WIDEN(TYPE, a), WIDEN(TYPE, b)));
}

KERNEL(THREADS)
map(GLOBAL const Element* RESTRICT a, GLOBAL const Element* RESTRICT b,
    GLOBAL Element* RESTRICT out, u64 n) {
  const u64 first = BLOCK * CHUNK;
  if (first + CHUNK > n) {
    for (u64 i = first + THREAD; i < n; i += THREADS) out[i] = map_one(a[i], b[i]);
    return;
  }
  EACH_PACK(i) {
    const Pack from_a = ((GLOBAL const Pack*)(a + first))[i];
    const Pack from_b = ((GLOBAL const Pack*)(b + first))[i];
    Pack result;
    EACH(l, LANES) result.lane[l] = map_one(from_a.lane[l], from_b.lane[l]);
    ((GLOBAL Pack*)(out + first))[i] = result;
  }
}
