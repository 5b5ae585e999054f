// c = OP(a, b), element by element. A thread takes VECTORS vectors of four, a block apart, so that
// neighbours touch neighbouring memory.
Quad op_copy(Quad x, Quad y) { return x; }
Quad op_scale(Quad x, Quad y) { return 3 * x; }
Quad op_add(Quad x, Quad y) { return x + y; }
Quad op_triad(Quad x, Quad y) { return x + 3 * y; }
Quad op_relu(Quad x, Quad y) { return larger(x, splat(0)); }
Quad op_gelu(Quad x, Quad y) { return gelu(x); }
Quad op_silu(Quad x, Quad y) { return times_sigmoid(x, x); }
Quad op_exp(Quad x, Quad y) { return exp_of(x); }
Quad op_swiglu(Quad x, Quad y) { return times_sigmoid(x, x) * y; }

KERNEL {
  uint end = min(4 * (THIS_BLOCK + 1) * VECTORS * BLOCK, N);
  [loop] for (uint i = 4 * (THIS_BLOCK * VECTORS * BLOCK + thread); i < end; i += 4 * BLOCK) {
    c_put(i, rest(N, i), OP(a_get(i, 4), b_get(i, 4)));
  }
}
