// A workgroup for each row of N. It reads the row for its largest element, and twice more from the
// cache: for the sum, and for the answer. So a row of any length needs no room.
@compute @workgroup_size(BLOCK)
fn main(place: Place) {
  if block_of(place) >= BLOCKS { return; }
  let row = block_of(place) * N;
  var tops = Quad(x_at(row));
  for (var i = 4 * place.thread; i < N; i += 4 * BLOCK) {
    tops = select(tops, max(tops, x_get(row + i, N - i)), lanes < vec4u(N - i));
  }
  let top = fold_to_all(tops, place.thread, true);

  var sums = Quad();
  for (var i = 4 * place.thread; i < N; i += 4 * BLOCK) {
    sums += select(Quad(), exp_of(x_get(row + i, N - i) - top), lanes < vec4u(N - i));
  }
  let scale = 1 / fold_to_all(sums, place.thread, false);

  for (var i = 4 * place.thread; i < N; i += 4 * BLOCK) {
    y_put(row + i, N - i, exp_of(x_get(row + i, N - i) - top) * scale);
  }
}
