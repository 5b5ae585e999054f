#include "host/pipeline/exit_status.hpp"

#include <csignal>

#include "host/run/interrupt.hpp"
#include "host/suite/diagnostics.hpp"
#include "host/system/log.hpp"

namespace assay::host {

constexpr int exit_signal_base = 128;

int exit_status(bool succeeded) {
  if (first_interrupt() != 0) return exit_signal_base + first_interrupt();
  return succeeded ? exit_success : exit_failure;
}

int status_of(const std::function<int()>& command) {
  std::signal(SIGXFSZ, SIG_IGN);  // So that a write past `ulimit -f` is an error with a message.
  try {
    return command();
  } catch (const InputError& error) {
    for (const std::string& message : error.messages) log(LogLevel::error, message);
    return exit_bad_input;
  } catch (const Interrupted& interrupted) {
    log(LogLevel::error, "assay: interrupted; no further report is written");
    return exit_signal_base + interrupted.signal;
  } catch (const std::exception& error) {
    log(LogLevel::error, std::string("assay: ") + error.what());
    return exit_failure;
  }
}

}  // namespace assay::host
