// An output of f16 or bf16, each of whose runs has two words to itself. A short run writes back
// what lay beyond it.
BUFFER(uint2, $name_data, $binding);

void $name_put(uint i, uint count, Quad run) {
  if (count > 0) {
    uint4 codes = NARROW(narrow_$type, run);
    if (count < 4) {
      uint2 words = $name_data[i / 4];
      uint4 before = (words.xxyy >> uint4(0, 16, 0, 16)) & 0xffffu;
      codes = FIRST_OF(uint4, count, codes, before);
    }
    $name_data[i / 4] = codes.xz | (codes.yw << 16);
  }
}
