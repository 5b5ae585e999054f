// The matrix product that gemm, conv2d and attention share. A workgroup of SIDE x SIDE invocations
// makes a tile, each keeping a patch of 4 x 4 in registers. SIDE is 4, 8 or 16. The operands pass
// through workgroup memory in slices SIDE deep: one vector of each per invocation.
//
// A slice is kept in the orientation in which it was loaded, as SIDE lines of SIDE vectors. Lines
// 4q to 4q + 3 of column g hold the patch at depth 4q of the operand's rows (or columns) 4g to 4g +
// 3. Transposing a patch in registers costs nothing.
const TILE = 4 * SIDE;
const SLICE = SIDE;
const PITCH = SIDE + 1;  // Not SIDE, which would put a column's stores in one bank.

// patch[i] is its row i.
alias Patch = mat4x4<Real>;

var<workgroup> a_slice: array<Quad, SLICE * PITCH>;
var<workgroup> b_slice: array<Quad, SLICE * PITCH>;

// The vector of a slice that an invocation loads, and where it keeps it.
struct Share {
  side: u32,  // Its first row of a, or column of b, within the tile.
  depth: u32,
  slot: u32,
}

// `deep` says that the operand's neighbours in memory are neighbours in depth.
fn share_of(thread: u32, deep: bool) -> Share {
  if deep {
    let side = thread / (SLICE / 4);
    let depth = thread % (SLICE / 4) * 4;
    return Share(side, depth, (depth + side % 4) * PITCH + side / 4);
  }
  return Share(thread % SIDE * 4, thread / SIDE, thread / SIDE * PITCH + thread % SIDE);
}

// The first row and column of an invocation's patch, within the tile.
fn corner_of(thread: u32) -> vec2u { return 4 * vec2u(thread / SIDE, thread % SIDE); }

fn add_row(sum: Quad, a: Quad, b: Patch) -> Quad {
  return sum + a.x * b[0] + a.y * b[1] + a.z * b[2] + a.w * b[3];
}

fn add_patches(sum: Patch, thread: u32, depth: u32, a_deep: bool, b_deep: bool) -> Patch {
  let i = depth * PITCH + thread / SIDE;
  let j = depth * PITCH + thread % SIDE;
  var a = Patch(a_slice[i], a_slice[i + PITCH], a_slice[i + 2 * PITCH], a_slice[i + 3 * PITCH]);
  var b = Patch(b_slice[j], b_slice[j + PITCH], b_slice[j + 2 * PITCH], b_slice[j + 3 * PITCH]);
  if !a_deep { a = transpose(a); }
  if b_deep { b = transpose(b); }
  return Patch(add_row(sum[0], a[0], b), add_row(sum[1], a[1], b), add_row(sum[2], a[2], b),
               add_row(sum[3], a[3], b));
}

// Adds the product of the slices that the workgroup has just stored, and frees them for the next.
// It is written out because some drivers ration the turns of loops.
fn add_slices(before: Patch, thread: u32, a_deep: bool, b_deep: bool) -> Patch {
  workgroupBarrier();
  var sum = add_patches(before, thread, 0, a_deep, b_deep);
  if SLICE > 4 { sum = add_patches(sum, thread, 4, a_deep, b_deep); }
  if SLICE > 8 {
    sum = add_patches(sum, thread, 8, a_deep, b_deep);
    sum = add_patches(sum, thread, 12, a_deep, b_deep);
  }
  workgroupBarrier();
  return sum;
}

// Which tile a workgroup makes, of which of several products of `rows` x `columns`.
struct Tile {
  product: u32,
  row: u32,
  column: u32,
}

fn tile_of(block: u32, rows: u32, columns: u32) -> Tile {
  let down = (rows + TILE - 1) / TILE;
  let across = (columns + TILE - 1) / TILE;
  return Tile(block / across / down, block / across % down * TILE, block % across * TILE);
}
