#include "host/run/interrupt.hpp"

#include <atomic>
#include <csignal>

namespace assay::host {
namespace {

std::atomic<int> caught = 0;

}  // namespace

void catch_interrupts() {
  struct sigaction note {};
  note.sa_handler = [](int signal) { caught = signal; };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before {};
    sigaction(signal, &note, &before);
    if (signal == SIGHUP && before.sa_handler == SIG_IGN) std::signal(signal, SIG_IGN);  // nohup
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, a worker's end could not be learnt.
}

void check_interrupt() {
  if (const int signal = caught.exchange(0)) throw Interrupted{signal};
}

}  // namespace assay::host
