// An input of f32, f64 or i32.
@group(0) @binding($binding) var<storage, read> $name: array<vec4<$type>>;

fn $name_quad(i: u32) -> Quad { return Quad($name[i / 4]); }
fn $name_at(i: u32) -> Real { return Real($name[i / 4][i % 4]); }
