/* A service for definers: telling the host which files a definition rests on. */
#ifndef ASSAY_SOURCES_H
#define ASSAY_SOURCES_H

#include <assay/base.h>

ASSAY_BEGIN_C

#define ASSAY_SOURCES "assay.sources/1"

/* The host knows the files that a definition names. A definer adds those that they lead to, such as
 * headers. The host records their hashes, refuses to resume a run after one has changed, and lets
 * no report replace one.
 *
 * Ask assay_host.service for it within each call of `define`, or of a defined workload's `pose`,
 * and use it on that thread. It is NULL where the host does not want the list, so the search can be
 * saved. */
typedef struct assay_sources {
  uint64_t size;
  void (*add)(const char* absolute_path);
} assay_sources;
ASSAY_PIN(assay_sources, add, 8);

ASSAY_END_C
#endif
