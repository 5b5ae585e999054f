// A workgroup for each row of N. It reads the row twice, the second time from the cache.
@compute @workgroup_size(BLOCK)
fn main(place: Place) {
  if block_of(place) >= BLOCKS { return; }
  let row = block_of(place) * N;
  var squares = Quad();
  for (var i = 4 * place.thread; i < N; i += 4 * BLOCK) {
    let run = x_get(row + i, N - i);
    squares += run * run;
  }
  let scale = inverse_root(fold_to_all(squares, place.thread, false) / Real(N) + Real(EPSILON));
  for (var i = 4 * place.thread; i < N; i += 4 * BLOCK) {
    y_put(row + i, N - i, x_get(row + i, N - i) * scale * weight_get(i, N - i));
  }
}
