// An open adapter: its work, recorded until someone waits for it, and its errors.
#pragma once

#include <optional>
#include <string>

#include "adapters.hpp"

namespace assay::wgpu {

class Queue {
 public:
  /// Asks for all the adapter's limits, and for each feature that kernels and timers can use.
  explicit Queue(const Adapter& adapter);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  const Adapter& adapter() const { return adapter_; }
  WGPUDevice device() const { return device_.get(); }
  WGPUQueue handle() const { return queue_.get(); }

  /// wgpu reports an error to a callback, and returns an object that is invalid. This throws the
  /// first error since the last check: call it before using what was created.
  void check(std::string_view doing);

  /// Where to record a copy, and a dispatch. Dispatches in a row share a pass.
  WGPUCommandEncoder encoder();
  WGPUComputePassEncoder pass();

  /// The device writes its clock to query 0 before what is recorded between these two, and to
  /// query 1 after it.
  void begin_span(WGPUQuerySet queries);
  void end_span(WGPUQuerySet queries);

  /// Submits what is recorded, and waits for it.
  void finish();

 private:
  void keep_error(WGPUStringView message);
  void begin_pass(const WGPUComputePassTimestampWrites* timestamps);
  void end_pass();
  void submit();

  const Adapter& adapter_;
  std::optional<std::string> error_;
  OwnedDevice device_;
  OwnedQueue queue_;
  OwnedEncoder encoder_;
  OwnedPass pass_;
  bool pass_is_timed_ = false;
  uint32_t recorded_ = 0;
};

}  // namespace assay::wgpu
