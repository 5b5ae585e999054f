// Four elements from `i` on, with zeros after the first `count`. What lies there may be padding
// that holds NaN, so it is selected away, never multiplied away.
fn $name_get(i: u32, count: u32) -> Quad {
  var run = Quad();
  if count > 0 {
    if $aligned == 1 {
      run = $name_quad(i);
    } else {
      let at = i + min(lanes, vec4u(count - 1));
      run = Quad($name_at(at.x), $name_at(at.y), $name_at(at.z), $name_at(at.w));
    }
  }
  return select(Quad(), run, lanes < vec4u(count));
}
