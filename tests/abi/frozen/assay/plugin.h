/* The one symbol that a plugin exports, and what the host lends it. */
#ifndef ASSAY_PLUGIN_H
#define ASSAY_PLUGIN_H

#include <assay/base.h>

ASSAY_BEGIN_C

#define ASSAY_LOG_WARNING 0 /* Also kept in the result of the case that is running. */
#define ASSAY_LOG_VERBOSE 1
#define ASSAY_LOG_DEBUG 2

/* Lives as long as the process. Its functions may be called from any thread. */
typedef struct assay_host {
  uint64_t size;
  uint32_t abi_major;
  uint32_t abi_minor;
  void (*log)(uint32_t level, const char* text);
  /* The table of a service in services.h, by its name, or NULL. */
  const void* (*service)(const char* name);
} assay_host;
ASSAY_PIN(assay_host, service, 24);

/* It and all its tables live as long as the process: a plugin is never unloaded. */
typedef struct assay_plugin {
  uint64_t size;
  uint32_t abi_major; /* ASSAY_ABI_MAJOR and _MINOR, as the plugin was built. */
  uint32_t abi_minor;
  const char* name;
  const char* version;
  /* Its tables of one role, such as ASSAY_BACKEND, counted from 0; NULL after the last, and for a
   * role that it does not know. */
  const void* (*table)(const char* role, uint32_t index);
} assay_plugin;
ASSAY_PIN(assay_plugin, table, 32);

/* Called once in each process that loads the plugin. It must be quick, use only the baseline
 * instruction set, and open no driver or vendor library: those wait for their first use. */
__attribute__((visibility("default"))) const assay_plugin* assay_plugin_entry(
    const assay_host* host);

ASSAY_END_C
#endif
