// An input of f16 or bf16, two to a word.
@group(0) @binding($binding) var<storage, read> $name: array<vec2u>;

fn $name_quad(i: u32) -> Quad {
  let words = $name[i / 4];
  return Quad(vec4f(widen_$type(words.x), widen_$type(words.y)));
}

fn $name_at(i: u32) -> Real {
  return Real(widen_$type($name[i / 4][i / 2 % 2] >> (i % 2 * 16)).x);
}
