// The driver's functions. Every run of assay loads every plugin, even on a machine with no driver,
// so the library is opened only when one of them is first needed.
#pragma once

#include <assay/library.hpp>

#include "driver.h"

struct DriverApi {
  assay::Library library{{DRIVER_LIBRARY}, "install the npu driver"};
  ASSAY_IMPORT(library, driver_describe);
  ASSAY_IMPORT(library, driver_read_status);
  ASSAY_IMPORT(library, driver_open);
  ASSAY_IMPORT(library, driver_close);
  ASSAY_IMPORT(library, driver_allocate);
  ASSAY_IMPORT(library, driver_free);
  ASSAY_IMPORT(library, driver_write);
  ASSAY_IMPORT(library, driver_read);
  ASSAY_IMPORT(library, driver_enqueue_add);
  ASSAY_IMPORT(library, driver_enqueue_timestamp);
  ASSAY_IMPORT(library, driver_finish);
};

// Throws assay::Unavailable without the driver, and assay then skips the case.
inline const DriverApi& api() {
  static const DriverApi opened;
  return opened;
}

inline void check(const char* fault) {
  if (fault != nullptr) throw assay::Failed(fault);
}
