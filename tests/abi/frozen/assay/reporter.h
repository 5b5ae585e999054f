/* A reporter turns a stream of events into a report. It watches, and never steers. */
#ifndef ASSAY_REPORTER_H
#define ASSAY_REPORTER_H

#include <assay/base.h>

ASSAY_BEGIN_C

#define ASSAY_REPORTER "assay.reporter/1"

#define ASSAY_OUTPUT_COLOUR 1u  /* The report goes to a terminal whose user wants colour. */
#define ASSAY_OUTPUT_UNICODE 2u /* Its reader takes UTF-8. */

/* Where a report goes. It appears only if the reporter succeeds. Lives until `close`. */
typedef struct assay_output {
  uint64_t size;
  void* context;
  uint64_t flags;
  assay_status (*write)(void* context, const void* data, uint64_t bytes, const assay_sink* sink);
} assay_output;
ASSAY_PIN(assay_output, write, 24);

/* A reporter's own handle to a report that is being written. */
typedef struct assay_report assay_report;

/* A stream of the kind "run" is grouped and ranked already. Each event's data is a map.
 *
 *   run                the `run` object of the results document
 *     problem          one problem on one device with one set of settings: `index`, `count`, `id`,
 *                      `workload`, `params`, `backend`, `device`, `settings`, `results` (how many)
 *       solution       `index` and `count` within the problem, the case's `id`, and a short `label`
 *         warmup       `operations`, and `times_ns` if they were kept              (with `samples`)
 *         warmup_end
 *         sync         one sample: its `index`, their `count`, and its `round`     (with `samples`)
 *           enqueues   the `count` of operations in it
 *           enqueues_end
 *         sync_end     `time_ns`, of one operation
 *         log          `level` and `text`                                   (up to the `log_level`)
 *         tensor       around a wrong answer: `name`, `first`, `values`  (at the `log_level` debug)
 *         result       an element of the document's `results`
 *       solution_end
 *     problem_end
 *   run_end
 *
 * A stream of the kind "comparison" has the parts of the comparison document.
 *
 *   comparison         all of it but the cases
 *     case             an element of its `cases`
 *   comparison_end
 *
 * A stream of the kind "fleet" has the parts of the fleet document.
 *
 *   fleet              all of it but the nodes
 *     node             an element of its `nodes`, in the natural order of their names
 *   fleet_end
 *
 * Later versions add events and keys: pass over those that you do not know. Text in them comes from
 * users and other plugins, so escape it for your format. */
typedef struct assay_reporter {
  uint64_t size;
  void* data; /* The plugin's own; passed back as `data`. */
  const char* name;
  const char* help;         /* One line. */
  const char* const* kinds; /* The kinds of stream that it takes. */
  const assay_field* const* options;

  /* `options` is a map with every field of the schema. It may give a map of what more it wants:
   * `samples`, true or false; and `log_level`, from "error" (the default) to "debug". */
  assay_status (*open)(void* data, const char* kind, const assay_value* options,
                       const assay_output* output, assay_report** report, const assay_sink* sink);
  assay_status (*event)(assay_report* report, const char* name, const assay_value* data,
                        const assay_sink* sink);
  /* The last call, also after a failure: finishes and frees the report. Returns how many errors it
   * met, and explains them. */
  uint64_t (*close)(assay_report* report, const assay_sink* sink);
} assay_reporter;
ASSAY_PIN(assay_reporter, close, 64);

ASSAY_END_C
#endif
