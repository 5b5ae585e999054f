// wgpu-native has no way to return an error from a submission or a wait: when the device is lost
// there, it says so on standard error and aborts. This brings control back from such a call.
#pragma once

#include <csetjmp>
#include <csignal>

namespace assay::wgpu {

class AbortTrap {
 public:
  /// False if `call` aborted. Its frames are then left without clean-up, so it must own nothing,
  /// and the objects that it worked on must not be used again.
  template <class Call>
  static bool returns(Call call) {
    AbortTrap trap;
    if (sigsetjmp(trap.landing_, 0) != 0) return false;
    call();
    return true;
  }

  AbortTrap(const AbortTrap&) = delete;
  AbortTrap& operator=(const AbortTrap&) = delete;

 private:
  AbortTrap() {
    struct sigaction action {};
    action.sa_flags = SA_NODEFER;  // The jump does not restore the mask.
    // On any other thread it returns, and the abort goes on.
    action.sa_handler = [](int) {
      if (armed != nullptr) siglongjmp(armed->landing_, 1);
    };
    armed = this;
    sigaction(SIGABRT, &action, &before_);
  }
  ~AbortTrap() {
    sigaction(SIGABRT, &before_, nullptr);
    armed = nullptr;
  }

  static inline thread_local AbortTrap* armed = nullptr;
  sigjmp_buf landing_{};
  struct sigaction before_ {};
};

}  // namespace assay::wgpu
