// The sum or the maximum of a workgroup's vectors, by a tree in its memory. BLOCK is a power of
// two.
var<workgroup> folded: array<Real, BLOCK>;

fn fold(x: Quad, y: Quad, by_max: bool) -> Quad { return select(x + y, max(x, y), by_max); }

// Only the first invocation gets the result.
fn fold_to_first(run: Quad, thread: u32, by_max: bool) -> Real {
  var own = fold(run, run.zwxy, by_max);
  own = fold(own, own.yxwz, by_max);
  for (var half = u32(BLOCK / 2); half > 0; half /= 2) {
    if thread >= half && thread < 2 * half { folded[thread] = own.x; }
    workgroupBarrier();
    if thread < half { own = fold(own, Quad(folded[thread + half]), by_max); }
  }
  return own.x;
}

fn fold_to_all(run: Quad, thread: u32, by_max: bool) -> Real {
  let own = fold_to_first(run, thread, by_max);
  if thread == 0 { folded[0] = own; }
  workgroupBarrier();
  return folded[0];
}
