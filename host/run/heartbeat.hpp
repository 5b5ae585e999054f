// Signs of life, for whoever started this run from another machine. They come from the supervisor's
// own waits, so they stop if it is stuck.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace assay::host {

/// `listener` is then told how many rounds are done and of how many, and what holds the run up if
/// anything does. That is once a second at most, but a new obstacle is told at once.
using HeartbeatListener =
    std::function<void(uint64_t done, uint64_t total, const std::string& obstacle)>;
void listen_to_heartbeat(HeartbeatListener listener);
/// Listens so that `file` has what last held the run up, if anything has.
void keep_obstacle_in(const std::string& file);

void heartbeat(const std::string& obstacle = "");
void heartbeat(uint64_t done, uint64_t total);

}  // namespace assay::host
