// An output of f32 or f64, whose runs start anywhere.
BUFFER($type, $name_data, $binding);

void $name_put(uint i, uint count, Quad run) {
  if (count > 0) $name_data[i] = $type(run.x);
  if (count > 1) $name_data[i + 1] = $type(run.y);
  if (count > 2) $name_data[i + 2] = $type(run.z);
  if (count > 3) $name_data[i + 3] = $type(run.w);
}
