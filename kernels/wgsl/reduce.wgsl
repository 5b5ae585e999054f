// A workgroup folds BLOCK x QUADS vectors of a (times b, for a dot product) into one element of c:
// first each invocation its own, a block apart so that loads coalesce, then a tree in workgroup
// memory. The host repeats it on c until one is left, so the order of the sum never varies.
const op_sum = 0;
const op_dot = 1;
const op_max = 2;

@compute @workgroup_size(BLOCK)
fn main(place: Place) {
  let block = block_of(place);
  if block >= BLOCKS { return; }

  // What changes no result: for a maximum, any of the elements.
  var neutral = Quad();
  if OP == op_max { neutral = Quad(a_at(0)); }
  var own = neutral;
  let end = min(4 * (block + 1) * QUADS * BLOCK, N);
  for (var i = 4 * (block * QUADS * BLOCK + place.thread); i < end; i += 4 * BLOCK) {
    var run = a_get(i, 4);
    if OP == op_dot { run *= b_get(i, 4); }
    own = fold(own, select(neutral, run, lanes < vec4u(N - i)), OP == op_max);
  }
  let total = fold_to_first(own, place.thread, OP == op_max);
  if place.thread == 0 { c_put(block, 1, Quad(total)); }
}
