// What every kernel may use. `Real` is the type of its arithmetic, f32 or f64.
//
// WGSL has no generics, so a kernel declares no tensors. For each, a template from access/ is
// filled in with its name and type. An input x gets x_at(i) and x_get(i, count); an output y gets
// y_put(i, count, run). A run is up to four elements that lie side by side.
alias Quad = vec4<Real>;

const lanes = vec4u(0, 1, 2, 3);

// A dimension of a grid holds only 65535 workgroups, so they are numbered across two. The last
// row of the grid may have more than there is work for.
struct Place {
  @builtin(workgroup_id) id: vec3u,
  @builtin(local_invocation_index) thread: u32,
}

fn block_of(place: Place) -> u32 { return place.id.y * GRID_WIDTH + place.id.x; }

// How many of `total` are left from `at` on.
fn left(total: u32, at: u32) -> u32 { return total - min(at, total); }

// 16-bit types are kept in words, which every adapter can store.
fn widen_f16(word: u32) -> vec2f { return unpack2x16float(word); }
fn widen_bf16(word: u32) -> vec2f { return bitcast<vec2f>(vec2u(word << 16, word & 0xffff0000)); }

// Drops the last `places` bits, rounding to nearest and ties to even.
fn round_off(bits: vec4u, places: vec4u) -> vec4u {
  let one = vec4u(1);
  return (bits + (one << (places - one)) - one + ((bits >> places) & one)) >> places;
}

fn narrow_bf16(value: vec4f) -> vec4u {
  let bits = bitcast<vec4u>(value);
  let is_nan = (bits & vec4u(0x7fffffff)) > vec4u(0x7f800000);
  return select(round_off(bits, vec4u(16)), vec4u(0x7fc0), is_nan);
}

// pack2x16float is free to truncate, so this rounds by hand.
fn narrow_f16(value: vec4f) -> vec4u {
  let bits = bitcast<vec4u>(value);
  let magnitude = bits & vec4u(0x7fffffff);
  let exponent = magnitude >> vec4u(23);
  let normal = min(round_off(magnitude - vec4u(112 << 23), vec4u(13)), vec4u(0x7c00));
  let significand = (magnitude & vec4u(0x7fffff)) | vec4u(0x800000);
  let subnormal = round_off(significand, 126 - clamp(exponent, vec4u(101), vec4u(112)));
  let number = select(subnormal, normal, exponent > vec4u(112));
  let narrow = select(number, vec4u(0x7e00), magnitude > vec4u(0x7f800000));
  return narrow | ((bits >> vec4u(16)) & vec4u(0x8000));
}

// The limit keeps exp finite: WGSL leaves the result of an overflow open.
fn times_sigmoid(x: Quad, of_this: Quad) -> Quad {
  return x / (1 + exp_of(min(-of_this, Quad(80))));
}

// 0.5 (1 + tanh(u)) is sigmoid(2u), which does not cancel where x is negative.
fn gelu(x: Quad) -> Quad {
  return times_sigmoid(x, 1.5957691216057308 * (x + 0.044715 * x * x * x));
}
