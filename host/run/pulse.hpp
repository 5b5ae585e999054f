// Signs of life, for whoever started this run from another machine. They come from the supervisor's
// own waits, so they stop if it is stuck.
#pragma once

#include <cstdint>
#include <functional>

namespace assay::host {

/// `listener` is then told, once a second at most, how many rounds are done and of how many.
void listen_to_pulse(std::function<void(uint64_t done, uint64_t total)> listener);

void pulse();
void pulse(uint64_t done, uint64_t total);

}  // namespace assay::host
