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

/// From now on a signal is only noted, so that what was measured gets reported. One that comes a
/// second or more after the first is the user insisting, and interrupts.
void defer_interrupts();
/// The first signal that came, or 0.
int first_interrupt();

/// While it lives, Ctrl-C belongs to a debugger that shares the terminal.
class LentInterrupts {
 public:
  LentInterrupts();
  LentInterrupts(const LentInterrupts&) = delete;
  LentInterrupts& operator=(const LentInterrupts&) = delete;
  ~LentInterrupts();

  /// Throws Interrupted if one came while the last of them lived.
  static void reclaim();
};

}  // namespace assay::host
