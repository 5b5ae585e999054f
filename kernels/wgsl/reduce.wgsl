// A workgroup folds BLOCK x QUADS vectors of a (times b, for a dot product) into one element of c:
// first each invocation its own, a block apart so that loads coalesce, then a tree in workgroup
// memory. The host repeats it on c until one is left, so the order of the sum never varies.
const op_sum = 0;
const op_dot = 1;
const op_max = 2;

var<workgroup> folded: array<Real, BLOCK>;

fn fold(x: Quad, y: Quad) -> Quad {
  if OP == op_max { return max(x, y); }
  return x + y;
}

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
    own = fold(own, select(neutral, run, lanes < vec4u(N - i)));
  }
  own = fold(own, own.zwxy);
  own = fold(own, own.yxwz);

  for (var half = u32(BLOCK / 2); half > 0; half /= 2) {
    if place.thread >= half && place.thread < 2 * half { folded[place.thread] = own.x; }
    workgroupBarrier();
    if place.thread < half { own = fold(own, Quad(folded[place.thread + half])); }
  }
  if place.thread == 0 { c_put(block, 1, own); }
}
