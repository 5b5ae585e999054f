/* What `assay explain` learns from the plugins that compile a case's code. */
#ifndef ASSAY_CODE_REPORT_H
#define ASSAY_CODE_REPORT_H

#include <assay/base.h>

ASSAY_BEGIN_C

#define ASSAY_CODE_REPORT "assay.code_report/1"

/* A service. It is NULL except while `explain` has one solution created and run, untimed, so ask
 * assay_host.service for it each time. Report only the solution's code, and only what is known.
 *
 * `add` takes a map. Its keys depend on the `kind`, and those before a semicolon are required:
 *
 *   "loop"     file, line, vectorised (true or false); column, remark (the compiler's words)
 *   "kernel"   name, target, registers (of a thread); scalar_registers, spill_bytes (stored),
 *              spilled_registers, stack_bytes, shared_bytes (of a block), block_threads,
 *              occupancy (0 to 1; with no block_threads, the best of any block), and
 *              occupancy_limit (what keeps it below 1, such as "registers")
 *   "grid"     blocks, threads (of a block)
 *   "note"     text, a sentence on what could not be learnt and what would help */
typedef struct assay_code_report {
  uint64_t size;
  /* An unknown kind or key is ignored. */
  void (*add)(const char* kind, const assay_value* item);
  /* Saves a file for the user under about that name, and gives its absolute path as text.
   * `contents` says in a few words what it holds. */
  assay_status (*keep)(const char* name, const char* contents, const void* data, uint64_t bytes,
                       const assay_sink* sink);
} assay_code_report;
ASSAY_PIN(assay_code_report, keep, 16);

/* A role, whose table is an assay_backend with the name of one of the plugin's own backends. It
 * lets `explain` compile for that backend with no driver and no device. Each device that it lists
 * is a target to compile for, and has the target as its `name`; the first is the default. Its
 * buffers hold nothing, and a launch only adds to the code report. Nothing is measured on it. */
#define ASSAY_OFFLINE_BACKEND "assay.offline_backend/1"

ASSAY_END_C
#endif
