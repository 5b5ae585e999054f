// One sweep of memory_test over one bank; assay/memory_patterns.hpp has the patterns and the layout
// of the findings. A block takes THREADS x WORDS words, and neighbouring threads take neighbouring
// ones. Where the memory is good, only one thread of a block touches the ledger, to add its sum.

enum { PATTERNS = 6, TURN = 6, FAILED = 7, BAD = 8, NOT_FIRST = 10, LAST, RISEN, FALLEN = 14 };

FUNCTION u32 scramble(u32 bits) {
  bits = (bits ^ bits >> 16) * 0x7feb352du;
  bits = (bits ^ bits >> 15) * 0x846ca68bu;
  return bits ^ bits >> 16;
}

FUNCTION u64 pattern_at(u32 pattern, u32 index, u32 bank, u32 salt, u32 stream) {
  u64 word;
  if (pattern < 2) {
    word = (u64)bank << 32 | index;
  } else if (pattern < 4) {
    word = (u64)1 << (index + salt) % 64;
  } else {
    const u32 low = scramble(index ^ stream);
    word = (u64)scramble(low + stream) << 32 | low;
  }
  return pattern % 2 != 0 ? ~word : word;
}

FUNCTION void note_bits(GLOBAL u32* halves, u64 bits) {
  ATOMIC_OR(halves, (u32)bits);
  ATOMIC_OR(halves + 1, (u32)(bits >> 32));
}

KERNEL(THREADS)
sweep(GLOBAL const u32* key, GLOBAL u32* ledger, GLOBAL u64* cells, u32 words, u32 bank, u32 step) {
  SHARED u32 block_sum;
  if (THREAD == 0) block_sum = 0;
  BARRIER();

  GLOBAL u32* findings = ledger + 16 * bank;
  const u32 salt = key[0] + findings[TURN];
  const u32 stream = scramble(scramble(salt) + bank);
  const u32 end = smaller(words, (BLOCK + 1) * THREADS * WORDS);
  u32 sum = 0;
  u32 bad = 0;
  u32 first = 0;
  u32 last = 0;
  u64 risen = 0;
  u64 fallen = 0;
  for (u32 index = BLOCK * THREADS * WORDS + THREAD; index < end; index += THREADS) {
    if (step > 0) {
      const u64 found = cells[index];
      const u64 expected = pattern_at(step - 1, index, bank, salt, stream);
      sum += (u32)found + (u32)(found >> 32);
      if (found != expected) {
        if (bad++ == 0) first = index;
        last = index;
        risen |= found & ~expected;
        fallen |= expected & ~found;
      }
    }
    if (step < PATTERNS) cells[index] = pattern_at(step, index, bank, salt, stream);
  }

  if (bad != 0) {
    if (ATOMIC_ADD(findings + BAD, bad) + bad < bad) ATOMIC_ADD(findings + BAD + 1, 1u);
    ATOMIC_OR(findings + FAILED, 1u << (step - 1));
    ATOMIC_MAX(findings + NOT_FIRST, ~first);
    ATOMIC_MAX(findings + LAST, last);
    note_bits(findings + RISEN, risen);
    note_bits(findings + FALLEN, fallen);
  }
  ATOMIC_ADD(&block_sum, sum);
  BARRIER();
  if (THREAD == 0 && step > 0) ATOMIC_ADD(findings + step - 1, block_sum);
}
