// Memory that a worker writes and its supervisor reads: the step that it is on, and its samples.
// Writing to it makes no system call and wakes nobody, and what is on it outlives a crash.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/descriptor.hpp"
#include "host/system/clock.hpp"

namespace assay::host {

class SharedStatus {
 public:
  /// A new one.
  SharedStatus();
  /// The one that another process made.
  explicit SharedStatus(Descriptor file);
  SharedStatus(const SharedStatus&) = delete;
  SharedStatus& operator=(const SharedStatus&) = delete;
  ~SharedStatus();

  int descriptor() const { return file_.get(); }

  /// Starts the time limit again. `expected` is added to it, for a step of many operations.
  void begin_step(std::string_view name, Duration expected = {});
  void add_sample(double time_ns);
  void clear_samples();

  /// It moves on with every step.
  uint64_t steps_begun() const;
  std::string step() const;
  Duration expected() const;
  std::vector<double> samples_ns() const;

 private:
  struct Page;
  Descriptor file_;
  Page* page_;
};

}  // namespace assay::host
