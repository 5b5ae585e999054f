// STEPS multiply-adds on each element, in the type `Lane`. An invocation keeps two vectors, whose
// eight chains hide the latency of one another, and a turn of its loop is 16 steps of each, which
// hides the loop.
alias Chains = vec4<Lane>;

fn four_steps(v: Chains, times: Chains, plus: Chains) -> Chains {
  return fma(fma(fma(fma(v, times, plus), times, plus), times, plus), times, plus);
}

@compute @workgroup_size(BLOCK)
fn main(place: Place) {
  let i = 4 * (2 * block_of(place) * BLOCK + place.thread);
  let j = i + 4 * BLOCK;
  if i >= N { return; }
  let times = Chains(Lane(coefficients_at(0)));
  let plus = Chains(Lane(coefficients_at(1)));
  var u = Chains(x_get(i, left(N, i)));
  var v = Chains(x_get(j, left(N, j)));

  for (var turn = 0u; turn < STEPS / 16; turn++) {
    u = four_steps(u, times, plus);
    v = four_steps(v, times, plus);
    u = four_steps(u, times, plus);
    v = four_steps(v, times, plus);
    u = four_steps(u, times, plus);
    v = four_steps(v, times, plus);
    u = four_steps(u, times, plus);
    v = four_steps(v, times, plus);
  }
  for (var turn = 0u; turn < STEPS % 16; turn++) {
    u = fma(u, times, plus);
    v = fma(v, times, plus);
  }
  y_put(i, left(N, i), Quad(u));
  y_put(j, left(N, j), Quad(v));
}
