/* The driver's functions. Every run of assay loads every plugin, even on a machine with no driver,
 * so the library is opened only when one of them is first needed. */
#ifndef DRIVER_API_H
#define DRIVER_API_H

#include <dlfcn.h>
#include <stddef.h>

#include <assay/base.h>

#include "driver.h"

static struct {
  __typeof__(driver_describe)* driver_describe;
  __typeof__(driver_read_status)* driver_read_status;
  __typeof__(driver_open)* driver_open;
  __typeof__(driver_close)* driver_close;
  __typeof__(driver_allocate)* driver_allocate;
  __typeof__(driver_free)* driver_free;
  __typeof__(driver_write)* driver_write;
  __typeof__(driver_read)* driver_read;
  __typeof__(driver_enqueue_add)* driver_enqueue_add;
  __typeof__(driver_enqueue_timestamp)* driver_enqueue_timestamp;
  __typeof__(driver_finish)* driver_finish;
} api;

static inline assay_status refuse(const assay_sink* sink, assay_status status, const char* why) {
  sink->explain(sink->context, why);
  return status;
}

static inline assay_status check(const char* fault, const assay_sink* sink) {
  return fault == NULL ? ASSAY_OK : refuse(sink, ASSAY_FAILED, fault);
}

#define IMPORT(function) ((*(void**)& api.function = dlsym(library, #function)) != NULL)

/* Fills `api`. Without the driver it returns ASSAY_UNAVAILABLE, and assay then skips the case. */
static inline assay_status load_driver(const assay_sink* sink) {
  void* library = dlopen(DRIVER_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  if (library == NULL) return refuse(sink, ASSAY_UNAVAILABLE, dlerror());
  const int is_whole = IMPORT(driver_describe) && IMPORT(driver_read_status) &&
                       IMPORT(driver_open) && IMPORT(driver_close) && IMPORT(driver_allocate) &&
                       IMPORT(driver_free) && IMPORT(driver_write) && IMPORT(driver_read) &&
                       IMPORT(driver_enqueue_add) && IMPORT(driver_enqueue_timestamp) &&
                       IMPORT(driver_finish);
  return is_whole ? ASSAY_OK : refuse(sink, ASSAY_UNAVAILABLE, dlerror());
}

#endif
