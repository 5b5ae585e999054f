// An output of f16 or bf16, whose runs start anywhere. The other half of a word may be padding,
// or another workgroup's element, so a half is changed by atomics that leave the other alone.
@group(0) @binding($binding) var<storage, read_write> $name: array<atomic<u32>>;

fn $name_put_half(i: u32, bits: u32) {
  let shift = i % 2 * 16;
  atomicAnd(&$name[i / 2], ~(0xffffu << shift));
  atomicOr(&$name[i / 2], bits << shift);
}

fn $name_put(i: u32, count: u32, run: Quad) {
  let bits = narrow_$type(vec4f(run));
  if count > 0 { $name_put_half(i, bits.x); }
  if count > 1 { $name_put_half(i + 1, bits.y); }
  if count > 2 { $name_put_half(i + 2, bits.z); }
  if count > 3 { $name_put_half(i + 3, bits.w); }
}
