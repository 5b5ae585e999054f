/* A definer makes a solution or a workload out of a part of a suite. */
#ifndef ASSAY_DEFINER_H
#define ASSAY_DEFINER_H

#include <assay/base.h>

ASSAY_BEGIN_C

#define ASSAY_DEFINER "assay.definer/1"

/* A `definition` is the suite's YAML as a tree. Each node is a map of:
 *
 *   at, key_at   where it stands, and where its key does: "FILE:LINE:COLUMN"
 *   text         a single value, as it was written; or
 *   items        a list of nodes; or
 *   members      a map of nodes; or none of the three, for a key with no value
 *
 * It lacks the keys that the host reads itself: `name` and `folder`, and a solution's `knobs`,
 * `constraints` and `tolerance`. The `scope` is a map of:
 *
 *   name         what the table is to be called
 *   folder       the absolute path that its relative paths start from
 *   workload     a solution's workload
 *   params, knobs, facts, tensors
 *                lists of the names that a solution may use. Each is there only where the host
 *                knows it and wants the definition held to it */
typedef struct assay_definer {
  uint64_t size;
  void* data; /* The plugin's own; passed back as `data`. */
  const char* name;
  const char* help; /* One line. */
  const char* role; /* Of the tables that it makes: ASSAY_SOLUTION or ASSAY_WORKLOAD. */

  /* Makes a table that lives as long as the process. `assay validate` calls it, so it must be
   * quick, and compile and run nothing of the user's. With ASSAY_INVALID, explain each fault on a
   * line that starts with its node's `at` and a colon. With ASSAY_UNSUPPORTED, the host asks the
   * next definer.
   *
   * A defined solution offers no knobs: it gets those that the suite gives it. */
  assay_status (*define)(void* data, const assay_value* definition, const assay_value* scope,
                         const void** table, const assay_sink* sink);
} assay_definer;
ASSAY_PIN(assay_definer, define, 40);

ASSAY_END_C
#endif
