// One sweep of memory_test over one bank; assay/memory_patterns.hpp has the patterns and the layout
// of the findings. A word is a vec2u, low half first. A workgroup takes BLOCK x WORDS of them, side
// by side. Where the memory is good, only one of its invocations adds to the ledger.
struct Sweep {
  words: u32,
  bank: u32,
  step: u32,
}

@group(0) @binding(0) var<storage, read> key: array<u32>;
@group(0) @binding(1) var<storage, read_write> ledger: array<atomic<u32>>;
@group(0) @binding(2) var<storage, read_write> cells: array<vec2u>;
@group(0) @binding(3) var<uniform> given: Sweep;

const patterns = 6u;
const turn_at = 6u;
const failed_at = 7u;
const bad_at = 8u;
const not_first_at = 10u;
const last_at = 11u;
const risen_at = 12u;
const fallen_at = 14u;

var<workgroup> block_sum: atomic<u32>;

fn scramble(plain: u32) -> u32 {
  var bits = (plain ^ (plain >> 16)) * 0x7feb352du;
  bits = (bits ^ (bits >> 15)) * 0x846ca68bu;
  return bits ^ (bits >> 16);
}

fn pattern_at(pattern: u32, index: u32, salt: u32, stream: u32) -> vec2u {
  var word = vec2u(index, given.bank);
  if pattern >= 4 {
    let low = scramble(index ^ stream);
    word = vec2u(low, scramble(low + stream));
  } else if pattern >= 2 {
    let place = (index + salt) % 64;
    word = vec2u(vec2(place < 32, place >= 32)) << vec2u(place % 32);
  }
  return select(word, ~word, pattern % 2 == 1);
}

fn note_bits(at: u32, bits: vec2u) {
  atomicOr(&ledger[at], bits.x);
  atomicOr(&ledger[at + 1], bits.y);
}

fn note_fault(row: u32, index: u32, found: vec2u, expected: vec2u) {
  let wraps = atomicAdd(&ledger[row + bad_at], 1u) == 0xffffffffu;
  if wraps { atomicAdd(&ledger[row + bad_at + 1], 1u); }
  atomicOr(&ledger[row + failed_at], 1u << (given.step - 1));
  atomicMax(&ledger[row + not_first_at], ~index);
  atomicMax(&ledger[row + last_at], index);
  note_bits(row + risen_at, found & ~expected);
  note_bits(row + fallen_at, expected & ~found);
}

@compute @workgroup_size(BLOCK)
fn main(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_index) thread: u32) {
  // WGSL promises zeros in a workgroup's memory, but wgpu-native leaves what was there.
  if thread == 0 { atomicStore(&block_sum, 0u); }
  workgroupBarrier();

  let row = 16 * given.bank;
  let salt = key[0] + atomicLoad(&ledger[row + turn_at]);
  let stream = scramble(scramble(salt) + given.bank);
  let end = min(given.words, (block.x + 1) * BLOCK * WORDS);
  var sum = 0u;
  for (var index = block.x * BLOCK * WORDS + thread; index < end; index += BLOCK) {
    if given.step > 0 {
      let found = cells[index];
      let expected = pattern_at(given.step - 1, index, salt, stream);
      sum += found.x + found.y;
      if any(found != expected) { note_fault(row, index, found, expected); }
    }
    if given.step < patterns { cells[index] = pattern_at(given.step, index, salt, stream); }
  }
  atomicAdd(&block_sum, sum);
  workgroupBarrier();
  if thread == 0 && given.step > 0 {
    atomicAdd(&ledger[row + given.step - 1], atomicLoad(&block_sum));
  }
}
