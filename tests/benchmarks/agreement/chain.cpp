#include "chain.hpp"

void run_chain(uint64_t steps, uint64_t& state) {
  uint64_t bits = state;
  for (; steps > 0; --steps) bits = (bits ^ bits >> 29U) * 0x9e3779b97f4a7c15U + 1;
  state = bits;
}
