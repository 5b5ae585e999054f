/* Sensors tell a device's state. They find it by its facts and never open it, so one plugin's
 * sensors serve a device that any backend drives. A worker of their own reads them. */
#ifndef ASSAY_SENSORS_H
#define ASSAY_SENSORS_H

#include <assay/base.h>

ASSAY_BEGIN_C

#define ASSAY_SENSORS "assay.sensors/1"

/* A plugin's own handle to the sensors of one device. */
typedef struct assay_watch assay_watch;

/* Readings that the host understands. Leave out what the device lacks: never give 0 for it.
 *
 *   temperature_c, power_w, fan_percent, fan_rpm, memory_used_bytes
 *   core_clock_mhz, soc_clock_mhz, memory_clock_mhz
 *   max_core_clock_mhz   the highest that the core can reach
 *   utilisation          from 0 to 1
 *   other_processes      how many that are not assay's have the device open. Since ABI 1.1
 *   energy_j, ecc_corrected, ecc_uncorrected, xid_errors
 *                        counters: they start anywhere, and never fall. `xid_errors` counts the
 *                        critical errors that its driver reports. A rise in either of the last two
 *                        fails a case, so they must be no older than 100 ms
 *   throttle             a list of words, such as "power" and "thermal": why the clock is held down
 *   warnings             a list of texts: what would spoil a measurement now, and the remedy. A
 *                        text stays the same while its cause lasts */
typedef struct assay_sensors {
  uint64_t size;
  void* data; /* The plugin's own; passed back as `data`. */
  const char* name;
  const char* help; /* One line. */
  /* The schema of its gauges beyond those above. Reports show each with its `unit`. One in "errors"
   * is shown only above 0, and then as an alert. No name is `samples`, `units` or `time_s`. */
  const assay_field* const* readings;

  /* `facts` are a device's, as in backend.h. Match it by `uuid` or `pci`, or a processor by `kind`,
   * and say ASSAY_UNSUPPORTED for any other without starting a driver. The caller releases it. */
  assay_status (*watch)(void* data, const assay_value* facts, assay_watch** watch,
                        const assay_sink* sink);
  /* Gives a map of readings. It is called up to 20 times a second beside a measurement, so it must
   * be quick. `ours` is a list of the ids of assay's own processes. */
  assay_status (*read)(assay_watch* watch, const assay_value* ours, const assay_sink* sink);
  void (*release)(assay_watch* watch);

  /* Since ABI 1.1. As `readings`, but these start anywhere and never fall: a case has their rise.
   */
  const assay_field* const* counters;
} assay_sensors;
ASSAY_PIN(assay_sensors, release, 56);
ASSAY_PIN(assay_sensors, counters, 64);

ASSAY_END_C
#endif
