// An input of f16 or bf16, two to a word.
#if $aligned
BUFFER(uint2, $name_data, $binding);

uint4 $name_four(uint i) {
  uint2 words = $name_data[i / 4];
  return (words.xxyy >> uint4(0, 16, 0, 16)) & 0xffffu;
}

uint $name_word(uint i) {
  uint2 words = $name_data[i / 4];
  return i % 4 < 2 ? words.x : words.y;
}
#else
BUFFER(uint, $name_data, $binding);

uint $name_word(uint i) { return $name_data[i / 2]; }
#endif

uint $name_one(uint i) { return ($name_word(i) >> (i % 2 * 16)) & 0xffffu; }
