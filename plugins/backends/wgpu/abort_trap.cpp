#include "abort_trap.hpp"

#include <csetjmp>
#include <csignal>

namespace assay::wgpu {
namespace {

/// While it lives, an abort on this thread jumps to `landing`. On any other, the abort goes on.
struct AbortTrap {
  AbortTrap() {
    struct sigaction action {};
    action.sa_flags = SA_NODEFER;  // The jump does not restore the mask.
    action.sa_handler = [](int) {
      if (armed != nullptr) siglongjmp(armed->landing, 1);
    };
    armed = this;
    sigaction(SIGABRT, &action, &before);
  }
  ~AbortTrap() {
    sigaction(SIGABRT, &before, nullptr);
    armed = nullptr;
  }

  static thread_local AbortTrap* armed;
  sigjmp_buf landing{};
  struct sigaction before {};
};

thread_local AbortTrap* AbortTrap::armed = nullptr;

}  // namespace

bool returns_without_abort(const std::function<void()>& call) {
  AbortTrap trap;
  if (sigsetjmp(trap.landing, 0) != 0) return false;
  call();
  return true;
}

}  // namespace assay::wgpu
