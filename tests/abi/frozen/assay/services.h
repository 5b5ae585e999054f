/* What the host lends every plugin, through assay_host.service. Any thread may call these. */
#ifndef ASSAY_SERVICES_H
#define ASSAY_SERVICES_H

#include <assay/base.h>

ASSAY_BEGIN_C

#define ASSAY_COMPILE_CACHE "assay.compile_cache/1"

/* Compiled code on disk, private to the user. A key is any text, of any length, and must hold all
 * that the code depends on: source, included files, flags, the compiler's version and the target.
 * The cache never fails: what is damaged or cannot be written is a miss. */
typedef struct assay_compile_cache {
  uint64_t size;
  /* On a hit, calls `found` once. The code is borrowed for that call. */
  void (*load)(const char* key, void (*found)(void* context, const void* code, uint64_t bytes),
               void* context);
  void (*store)(const char* key, const void* code, uint64_t bytes);
} assay_compile_cache;
ASSAY_PIN(assay_compile_cache, store, 16);

#define ASSAY_EXPRESSIONS "assay.expressions/1"

/* The integer expressions of suites, such as "ceil_div(n, BLOCK)". */
typedef struct assay_expressions {
  uint64_t size;
  /* Gives the value. `names` is a map; a dotted name looks into the maps within it. A name whose
   * value is null is not known yet, nor is what rests on it: that serves to check a text. */
  assay_status (*evaluate)(const char* text, const assay_value* names, const assay_sink* sink);
  /* Gives the real number that a suite means by "-1.5", "1e-9", "4Ki" or "1%". */
  assay_status (*number)(const char* text, const assay_sink* sink);
} assay_expressions;
ASSAY_PIN(assay_expressions, number, 16);

ASSAY_END_C
#endif
