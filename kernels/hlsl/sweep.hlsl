// One sweep of memory_test over one bank; assay/memory_patterns.hpp has the patterns and the layout
// of the findings. A word is a uint2, low half first. A group takes BLOCK x WORDS of them, side by
// side. Where the memory is good, only one of its threads adds to the ledger.
RWStructuredBuffer<uint> key : register(u0);
RWStructuredBuffer<uint> ledger : register(u1);
RWStructuredBuffer<uint2> cells : register(u2);

cbuffer Sweep : register(b0) {
  uint words;
  uint bank;
  uint sweep;
};

static const uint patterns = 6;
static const uint turn_at = 6;
static const uint failed_at = 7;
static const uint bad_at = 8;
static const uint not_first_at = 10;
static const uint last_at = 11;
static const uint risen_at = 12;
static const uint fallen_at = 14;

groupshared uint block_sum;

uint scramble(uint plain) {
  uint bits = (plain ^ (plain >> 16)) * 0x7feb352du;
  bits = (bits ^ (bits >> 15)) * 0x846ca68bu;
  return bits ^ (bits >> 16);
}

uint2 pattern_at(uint pattern, uint index, uint salt, uint stream) {
  uint2 word = uint2(index, bank);
  if (pattern >= 4) {
    uint low = scramble(index ^ stream);
    word = uint2(low, scramble(low + stream));
  } else if (pattern >= 2) {
    uint place = (index + salt) % 64;
    word = uint2(1 - place / 32, place / 32) << (place % 32);
  }
  return word ^ (pattern % 2 * 0xffffffffu);
}

void note_bits(uint at, uint2 bits) {
  InterlockedOr(ledger[at], bits.x);
  InterlockedOr(ledger[at + 1], bits.y);
}

void note_fault(uint row, uint index, uint2 found, uint2 expected) {
  uint before;
  InterlockedAdd(ledger[row + bad_at], 1u, before);
  if (before == 0xffffffffu) InterlockedAdd(ledger[row + bad_at + 1], 1u);
  InterlockedOr(ledger[row + failed_at], 1u << (sweep - 1));
  InterlockedMax(ledger[row + not_first_at], ~index);
  InterlockedMax(ledger[row + last_at], index);
  note_bits(row + risen_at, found & ~expected);
  note_bits(row + fallen_at, expected & ~found);
}

[numthreads(BLOCK, 1, 1)] void main(uint3 block : SV_GroupID, uint thread : SV_GroupIndex) {
  if (thread == 0) block_sum = 0;
  GroupMemoryBarrierWithGroupSync();

  uint row = 16 * bank;
  uint salt = key[0] + ledger[row + turn_at];
  uint stream = scramble(scramble(salt) + bank);
  uint end = min(words, (block.x + 1) * BLOCK * WORDS);
  uint sum = 0;
  [loop] for (uint index = block.x * BLOCK * WORDS + thread; index < end; index += BLOCK) {
    if (sweep > 0) {
      uint2 found = cells[index];
      uint2 expected = pattern_at(sweep - 1, index, salt, stream);
      sum += found.x + found.y;
      if (any(found != expected)) note_fault(row, index, found, expected);
    }
    if (sweep < patterns) cells[index] = pattern_at(sweep, index, salt, stream);
  }
  InterlockedAdd(block_sum, sum);
  GroupMemoryBarrierWithGroupSync();
  if (thread == 0 && sweep > 0) InterlockedAdd(ledger[row + sweep - 1], block_sum);
}
