// The calls in which CUDA and HIP differ. All else in this folder is written once, over them.
#pragma once

#include <array>
#include <functional>
#include <memory>

#include <assay/backend.hpp>

#include "compiler.hpp"

namespace assay::gpu {

/// One of the driver's handles, or its memory, with the call that gives it back.
using Owned = std::unique_ptr<void, std::function<void(void*)>>;

using Dimensions = std::array<uint32_t, 3>;

struct Properties {
  std::string name;
  std::string vendor;
  std::string driver;
  std::string target;  ///< What to compile for: "sm_90", or "gfx90a:sramecc+:xnack-".
  std::string pci;
  std::array<unsigned char, 16> uuid{};
  uint64_t memory_bytes = 0;
  uint64_t cache_bytes = 0;
  uint32_t compute_units = 0;
  uint32_t wave_size = 0;
  uint32_t simds_per_unit = 0;
  uint32_t block_threads = 0;
  uint32_t shared_bytes = 0;  ///< The most for one block, once a kernel has opted in.
  Dimensions block{};
  Dimensions grid{};
  uint64_t axis_threads = UINT64_MAX;  ///< The most that grid times block may be on one axis.
  Value other_facts;
};

struct Function {
  Owned module;
  void* handle = nullptr;
  uint32_t block_threads = 0;  ///< Its registers and launch bounds may allow less than the device.
  uint32_t declared_shared_bytes = 0;
};

/// Each call throws if the driver refuses it. Addresses are unified: one pointer names host or
/// device memory for both sides.
class Driver {
 public:
  virtual ~Driver() = default;

  // These need no context, and create none.
  virtual uint32_t device_count() const = 0;
  virtual Properties properties(uint32_t device) const = 0;
  virtual bool can_reach(uint32_t device, uint32_t peer) const = 0;
  virtual const Compiler& compiler() const = 0;

  /// Makes the device's primary context the one that this thread's further calls are about.
  /// Vendors' libraries share it and keep their kernels in it, so it lasts as long as the process.
  virtual void select(uint32_t device) = 0;

  virtual void enable_peer(uint32_t peer) const = 0;
  virtual void synchronise() const = 0;
  /// Lets a flush evict the cache lines that the work so far has asked to keep.
  virtual void release_persisting_lines() const = 0;

  virtual uint64_t free_bytes() const = 0;
  /// These two are null if there is no room.
  virtual Owned allocate(uint64_t bytes) const = 0;
  virtual Owned allocate_pinned(uint64_t bytes) const = 0;

  /// Work on the default stream is ordered with this one's, so that a solution which uses it by
  /// mistake is still timed.
  virtual Owned create_stream() const = 0;
  virtual void copy(void* to, const void* from, uint64_t bytes, void* stream) const = 0;

  /// Once it has been waited for, the host sees what the work before it wrote.
  virtual Owned create_event() const = 0;
  /// Without that promise, whose cost would be in the time.
  virtual Owned create_timing_event() const = 0;
  virtual void record(void* event, void* stream) const = 0;
  virtual void wait(void* event) const = 0;
  virtual float elapsed_ms(void* start, void* stop) const = 0;

  /// What `enqueue` puts on the stream, as a graph that is ready to replay. Throws if that fails or
  /// is nothing, and leaves the stream as it was.
  virtual Owned capture(void* stream, const std::function<void()>& enqueue) const = 0;
  virtual void replay(void* graph, void* stream) const = 0;

  virtual Function load(const Binary& binary) const = 0;
  virtual void allow_shared_bytes(void* function, uint32_t bytes) const = 0;
  virtual void launch(void* function, Dimensions grid, Dimensions block, uint32_t shared_bytes,
                      void** arguments, void* stream) const = 0;
};

/// Defined by each plugin. Opens its driver on first use, or throws Unavailable. It is never
/// destroyed, as a device may be closed while the process exits.
Driver& driver();

}  // namespace assay::gpu
