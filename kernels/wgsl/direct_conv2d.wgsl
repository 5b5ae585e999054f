// Groups of few filters, as in a depthwise layer, would leave a tile nearly empty. Here an
// invocation makes four neighbouring outputs of one pixel, straight from memory.
@compute @workgroup_size(BLOCK)
fn main(place: Place) {
  const RUNS = (K + 3) / 4;
  let run = block_of(place) * BLOCK + place.thread;
  let pixel = run / RUNS;
  if pixel >= PIXELS { return; }
  let first = run % RUNS * 4;
  let own = min(first + lanes, vec4u(K - 1));
  let group = own / FILTERS;

  var sum = Quad();
  for (var depth = 0u; depth < DEPTH; depth++) {
    let at = own * DEPTH + depth;
    sum += Quad(f_at(at.x), f_at(at.y), f_at(at.z), f_at(at.w)) *
           Quad(input_at(pixel, group.x, depth), input_at(pixel, group.y, depth),
                input_at(pixel, group.z, depth), input_at(pixel, group.w, depth));
  }
  y_put(pixel * K + first, K - first, sum);
}
