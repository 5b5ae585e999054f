// A Python process beside this worker, in which no solution's code runs. A worker that has an
// interpreter forks it; any other starts a bare Python. It ends with the worker.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include <assay/value.hpp>

#include "common/descriptor.hpp"
#include "common/process.hpp"

namespace assay::python {

/// One thread may use it at a time.
class Helper {
 public:
  /// The first call starts it, which must be before a GPU is opened. Throws Unavailable.
  static Helper& get();

  /// As call_python.
  Value ask(const char* function, const Value& arguments);
  /// The start of the memory that it shares. It is valid until the next call of this.
  std::span<std::byte> share(uint64_t bytes);

 private:
  Helper();

  Descriptor channel_;
  Descriptor memory_ = memory_file("assay tensors");
  std::span<std::byte> mapped_;
  std::optional<Process> process_;
};

/// For a call that runs nothing of the user's: it uses this worker's interpreter if there is one.
Value ask_any_python(const char* function, const Value& arguments);

}  // namespace assay::python
