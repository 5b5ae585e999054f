// An output of f16 or bf16, whose runs start anywhere. The other half of a word may be padding,
// or another group's element, so a half is changed by atomics that leave the other alone.
BUFFER(uint, $name_data, $binding);

void $name_put_half(uint i, uint code) {
  uint shift = i % 2 * 16;
  InterlockedAnd($name_data[i / 2], ~(0xffffu << shift));
  InterlockedOr($name_data[i / 2], code << shift);
}

void $name_put(uint i, uint count, Quad run) {
  uint4 codes = NARROW(narrow_$type, run);
  if (count > 0) $name_put_half(i, codes.x);
  if (count > 1) $name_put_half(i + 1, codes.y);
  if (count > 2) $name_put_half(i + 2, codes.z);
  if (count > 3) $name_put_half(i + 3, codes.w);
}
