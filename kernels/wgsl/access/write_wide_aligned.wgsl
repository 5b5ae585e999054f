// An output of f32 or f64, each of whose runs has a vector to itself.
@group(0) @binding($binding) var<storage, read_write> $name: array<vec4<$type>>;

fn $name_put(i: u32, count: u32, run: Quad) {
  if count > 3 {
    $name[i / 4] = vec4<$type>(run);
  } else if count > 0 {
    $name[i / 4].x = $type(run.x);
    if count > 1 { $name[i / 4].y = $type(run.y); }
    if count > 2 { $name[i / 4].z = $type(run.z); }
  }
}
