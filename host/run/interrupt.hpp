// Ctrl-C and its kin, as an exception where the supervisor waits.
#pragma once

namespace assay::host {

struct Interrupted {
  int signal;
};

/// Also makes a closed pipe an error to report, instead of the end of the process.
void catch_interrupts();

/// Throws Interrupted, once for each signal.
void check_interrupt();

}  // namespace assay::host
