/* An importer makes a suite out of another program's file, for `assay import`. */
#ifndef ASSAY_IMPORTER_H
#define ASSAY_IMPORTER_H

#include <assay/base.h>

ASSAY_BEGIN_C

#define ASSAY_IMPORTER "assay.importer/1"

typedef struct assay_importer {
  uint64_t size;
  void* data; /* The plugin's own; passed back as `data`. */
  const char* name;
  const char* help; /* One line, which names the files that it reads. */

  /* `path` is absolute, and names a regular file. Gives a map of:
   *
   *   suite   the suite, as YAML; absent if nothing in the file can be expressed
   *   notes   a list of lines, which name all that the suite leaves out or changes
   *
   * For a file of another format it returns ASSAY_UNSUPPORTED, and the host asks the next importer.
   * For a damaged file of its own format it returns ASSAY_INVALID. It runs nothing in the file. */
  assay_status (*convert)(void* data, const char* path, const assay_sink* sink);
} assay_importer;
ASSAY_PIN(assay_importer, convert, 32);

ASSAY_END_C
#endif
