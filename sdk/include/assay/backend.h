/* A backend knows devices, their memory and one queue of work on each. It knows no workload. */
#ifndef ASSAY_BACKEND_H
#define ASSAY_BACKEND_H

#include <assay/base.h>
#include <assay/tensor.h>

ASSAY_BEGIN_C

#define ASSAY_BACKEND "assay.backend/1"

/* A backend's own handle to an open device. */
typedef struct assay_device assay_device;

/* Facts that the host understands. Only `name` and `kind` are required: leave out what is unknown.
 *
 *   name, vendor, driver   text; `driver` holds its version
 *   kind                   "cpu", "gpu" or "other"
 *   uuid, pci              text: lower-case 8-4-4-4-12 hex; "0000:3b:00.0"
 *   pcie_gen, pcie_width   its link's generation and lanes under load: at rest it may be slower
 *   memory_bytes           all of its memory
 *   max_buffer_bytes       the most that one buffer holds
 *   alignment              in bytes, for a tensor's offset in its buffer (256 if absent)
 *   cache_bytes            its last-level cache, all slices together
 *   compute_units          cores or multiprocessors
 *   wave_size              the threads that run in step, and
 *   simds_per_unit         how many such waves a compute unit runs at once
 *   threads                how many host threads it uses by default, if it takes that option
 *   parallel_copies        true if several threads may call `read` and `write` at once
 *   peak_gbps              its memory's bandwidth, as its maker states it
 *   peak_gflops_f32        and _f64, _f16, _bf16, _tf32, _i8, _i4, _f8e4m3, _f8e5m2, _f4e2m1:
 *                          the same for its arithmetic in that type */
typedef struct assay_backend {
  uint64_t size;
  void* data; /* The plugin's own; passed back as `data`. */
  const char* name;
  const char* help;                /* One line. */
  const assay_field* const* facts; /* The schema of its facts beyond those above. */

  /* Gives a list with a map of facts for each device; a device's index is its place in it. With no
   * driver or no device it returns ASSAY_UNAVAILABLE. */
  assay_status (*list_devices)(void* data, const assay_sink* sink);
  /* `options` is a map; it holds `threads` if the device has that fact. A process opens one device
   * at a time, with or without listing first. The host closes it, after releasing its buffers. */
  assay_status (*open)(void* data, uint32_t index, const assay_value* options,
                       assay_device** device, const assay_sink* sink);
  void (*close)(assay_device* device);

  /* `place` and `peer` are as in assay_tensor. A place that it lacks is ASSAY_UNSUPPORTED. */
  assay_status (*allocate)(assay_device* device, uint64_t bytes, uint32_t place, uint32_t peer,
                           assay_buffer** buffer, const assay_sink* sink);
  void (*release)(assay_device* device, assay_buffer* buffer);
  /* Copies that wait for the work enqueued before them, and are done when they return. Offsets and
   * lengths may be any. Any thread calls; one at a time, but for the fact `parallel_copies`. */
  assay_status (*write)(assay_device* device, assay_buffer* buffer, uint64_t offset_bytes,
                        const void* from, uint64_t bytes, const assay_sink* sink);
  assay_status (*read)(assay_device* device, assay_buffer* buffer, uint64_t offset_bytes, void* to,
                       uint64_t bytes, const assay_sink* sink);
  /* Waits for all the device's work, on every queue, and reports its failures. NULL says that work
   * is always done when the call that enqueued it returns. */
  assay_status (*sync)(assay_device* device, const assay_sink* sink);

  /* The table of an ability in abilities/, or NULL. It needs no driver. May be NULL itself. */
  const void* (*ability)(void* data, const char* name);
} assay_backend;
ASSAY_PIN(assay_backend, ability, 104);

ASSAY_END_C
#endif
