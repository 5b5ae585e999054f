// Ends an operation of memory_test, with a group for each bank and a thread for each field: hands
// the findings over, clears the six sums, and moves on to the next turn.
RWStructuredBuffer<uint> ledger : register(u0);
RWStructuredBuffer<uint> findings : register(u1);

[numthreads(BLOCK, 1, 1)] void main(uint3 at : SV_DispatchThreadID, uint field : SV_GroupIndex) {
  uint found = ledger[at.x];
  findings[at.x] = found;
  if (field < 6) ledger[at.x] = 0;
  if (field == 6) ledger[at.x] = found + 1;
}
