#pragma once

#include <cstdint>

/// Multiplications that each wait for the one before, so the time is set by `steps` alone.
void run_chain(uint64_t steps, uint64_t& state);
