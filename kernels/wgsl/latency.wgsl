// One invocation follows LOADS links, from where the last operation stopped.
@group(0) @binding(0) var<storage, read> next: array<u32>;
@group(0) @binding(1) var<storage, read_write> y: array<u32>;

@compute @workgroup_size(1)
fn main() {
  var at = y[1] % WORDS;
  y[0] = at;
  for (var turn = 0u; turn < LOADS / 8; turn++) {
    at = next[next[next[next[next[next[next[next[at]]]]]]]];
  }
  for (var turn = 0u; turn < LOADS % 8; turn++) {
    at = next[at];
  }
  y[1] = at;
}
