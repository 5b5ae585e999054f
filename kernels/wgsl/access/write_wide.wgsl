// An output of f32 or f64, whose runs start anywhere.
@group(0) @binding($binding) var<storage, read_write> $name: array<$type>;

fn $name_put(i: u32, count: u32, run: Quad) {
  if count > 0 { $name[i] = $type(run.x); }
  if count > 1 { $name[i + 1] = $type(run.y); }
  if count > 2 { $name[i + 2] = $type(run.z); }
  if count > 3 { $name[i + 3] = $type(run.w); }
}
