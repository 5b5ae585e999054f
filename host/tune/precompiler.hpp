// Compiling a search's next candidates into the compile cache, on idle cores, while a GPU is
// measured.
#pragma once

#include <list>
#include <set>
#include <string>

#include "host/run/worker_pool.hpp"

namespace assay::host {

/// Each of its workers opens the device, but runs nothing on it. A fault of theirs costs only time:
/// the worker that measures the candidate compiles it again, and reports what goes wrong.
class Precompiler {
 public:
  /// The pool's sensors take its workers for assay's own.
  explicit Precompiler(WorkerPool& pool) : pool_(pool) {}

  /// How many cases like this it compiles at once. None unless the device is a GPU, as the work
  /// would slow a device that shares the host's cores.
  size_t capacity(const PlannedCase& planned) const;
  /// Does nothing if all of its workers are busy.
  void start(const PlannedCase& planned);
  /// Returns once that case is not being compiled. Throws Interrupted.
  void wait_for(const PlannedCase& planned);
  /// Ends the workers, with all that they have started.
  void dismiss();

 private:
  struct Compiler {
    Worker worker;
    std::string case_id;  ///< Empty while it is idle.
  };

  void tell_pool();

  WorkerPool& pool_;
  std::string device_;
  std::list<Compiler> compilers_;
  std::set<std::string> exclusive_devices_;  ///< Those that a second process cannot open.
};

}  // namespace assay::host
