// An output of f16 or bf16, each of whose runs has two words to itself. A short run writes back
// what lay beyond it.
@group(0) @binding($binding) var<storage, read_write> $name: array<vec2u>;

fn $name_put(i: u32, count: u32, run: Quad) {
  if count == 0 { return; }
  var bits = narrow_$type(vec4f(run));
  if count < 4 {
    let before = ($name[i / 4].xxyy >> vec4u(0, 16, 0, 16)) & vec4u(0xffff);
    bits = select(before, bits, lanes < vec4u(count));
  }
  $name[i / 4] = bits.xz | (bits.yw << vec2u(16));
}
