#include "host/run/heartbeat.hpp"

#include "host/system/clock.hpp"
#include "host/system/files.hpp"

namespace assay::host {
namespace {

HeartbeatListener told;
Clock::time_point last_told;
std::string last_obstacle;
uint64_t rounds_done = 0;
uint64_t rounds_in_all = 0;

}  // namespace

void listen_to_heartbeat(HeartbeatListener listener) { told = std::move(listener); }

void keep_obstacle_in(const std::string& file) {
  listen_to_heartbeat([file](uint64_t /*done*/, uint64_t /*total*/, const std::string& obstacle) {
    if (!obstacle.empty()) write_file_atomically(file, obstacle);
  });
}

void heartbeat(const std::string& obstacle) {
  // Or the plain beats of whoever asks between two waits would take its every turn.
  const bool is_news = !obstacle.empty() && obstacle != last_obstacle;
  if (!told || (!is_news && Clock::now() - last_told < std::chrono::seconds(1))) return;
  last_obstacle = obstacle;
  last_told = Clock::now();
  told(rounds_done, rounds_in_all, obstacle);
}

void heartbeat(uint64_t done, uint64_t total) {
  // The probes for ceilings, which come last, count their few rounds from 0 again.
  if (done >= rounds_done) {
    rounds_done = done;
    rounds_in_all = total;
  }
  heartbeat();
}

}  // namespace assay::host
