// An output of f32 or f64, each of whose runs has a vector to itself. A short run writes back what
// lay beyond it.
BUFFER($typex4, $name_data, $binding);

void $name_put(uint i, uint count, Quad run) {
  if (count > 0) {
    $typex4 stored = $typex4(run);
    if (count < 4) {
      $typex4 before = $name_data[i / 4];
      stored = FIRST_OF($typex4, count, stored, before);
    }
    $name_data[i / 4] = stored;
  }
}
