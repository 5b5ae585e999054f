// Ends an operation of memory_test, with a block for each bank and a thread for each field: hands
// the findings over, clears the six sums, and moves on to the next turn.
KERNEL(16) publish(GLOBAL u32* ledger, GLOBAL u32* findings) {
  const u32 at = 16 * BLOCK + THREAD;
  findings[at] = ledger[at];
  if (THREAD < 6) ledger[at] = 0;
  if (THREAD == 6) ++ledger[at];
}
