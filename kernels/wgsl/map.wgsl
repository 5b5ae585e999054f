// c = OP(a, b), element by element. An invocation takes one vector of four, so neighbours touch
// neighbouring memory and nothing loops.
const op_copy = 0;
const op_scale = 1;
const op_add = 2;
const op_triad = 3;
const op_relu = 4;
const op_gelu = 5;
const op_silu = 6;
const op_exp = 7;
const op_swiglu = 8;

fn apply(x: Quad, y: Quad) -> Quad {
  if OP == op_scale { return 3 * x; }
  if OP == op_add { return x + y; }
  if OP == op_triad { return x + 3 * y; }
  if OP == op_relu { return max(x, Quad()); }
  if OP == op_gelu { return gelu(x); }
  if OP == op_silu { return times_sigmoid(x, x); }
  if OP == op_exp { return exp_of(x); }
  if OP == op_swiglu { return times_sigmoid(x, x) * y; }
  return x;
}

@compute @workgroup_size(BLOCK)
fn main(place: Place) {
  let i = 4 * (block_of(place) * BLOCK + place.thread);
  if i < N {
    c_put(i, N - i, apply(a_get(i, 4), b_get(i, 4)));
  }
}
