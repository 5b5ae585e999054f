// Ends an operation of memory_test, with a workgroup for each bank and an invocation for each field:
// hands the findings over, clears the six sums, and moves on to the next turn.
@group(0) @binding(0) var<storage, read_write> ledger: array<u32>;
@group(0) @binding(1) var<storage, read_write> findings: array<u32>;

@compute @workgroup_size(BLOCK)
fn main(@builtin(global_invocation_id) at: vec3u, @builtin(local_invocation_index) field: u32) {
  findings[at.x] = ledger[at.x];
  if field < 6 { ledger[at.x] = 0; }
  if field == 6 { ledger[at.x] += 1; }
}
