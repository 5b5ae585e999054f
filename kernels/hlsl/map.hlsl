// c = OP(a, b), element by element. A thread takes one vector of four, so neighbours touch
// neighbouring memory and nothing loops.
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
  uint i = 4 * (THIS_BLOCK * BLOCK + thread);
  if (i < N) c_put(i, rest(N, i), OP(a_get(i, 4), b_get(i, 4)));
}
