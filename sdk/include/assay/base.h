/* The vocabulary of assay's plugin ABI: statuses, values, schemas and the sink.
 *
 * These rules hold in every header.
 *  - A struct starts with its `size` and only ever grows at its end. Set `size` to its sizeof; read
 *    no further than the other side's `size`, and take what lies beyond it as zero.
 *  - A list is an array of pointers that ends with NULL. A NULL list is empty.
 *  - Text is UTF-8 and ends with a zero byte.
 *  - Who allocates frees. An argument is borrowed for the call, unless its comment says more.
 *  - The host calls from its main thread, unless a comment says otherwise.
 *  - No exception and no longjmp crosses a call. */
#ifndef ASSAY_BASE_H
#define ASSAY_BASE_H

#include <stddef.h>
#include <stdint.h>

/* A new major version breaks plugins. A new minor version only adds fields and tables. */
#define ASSAY_ABI_MAJOR 1
#define ASSAY_ABI_MINOR 1

#ifdef __cplusplus
#define ASSAY_BEGIN_C extern "C" {
#define ASSAY_END_C }
#define ASSAY_PIN(type, field, at) static_assert(offsetof(type, field) == (at), "ABI moved")
#else
#define ASSAY_BEGIN_C
#define ASSAY_END_C
#define ASSAY_PIN(type, field, at) _Static_assert(offsetof(type, field) == (at), "ABI moved")
#endif

ASSAY_BEGIN_C

/* What a call returns. With anything but ASSAY_OK, it first tells the sink why. */
typedef int32_t assay_status;
#define ASSAY_OK 0
#define ASSAY_FAILED 1      /* It should have worked. The case fails. */
#define ASSAY_UNSUPPORTED 2 /* Beyond what this plugin or device does. The case is skipped. */
#define ASSAY_UNAVAILABLE 3 /* A driver or library is missing: name it. The case is skipped. */
#define ASSAY_INVALID 4     /* The user asked for what makes no sense: say the mend. */
#define ASSAY_WRONG 5       /* A check found a wrong answer. */

#define ASSAY_VALUE_NULL 0
#define ASSAY_VALUE_BOOL 1     /* `integer`, 0 or 1 */
#define ASSAY_VALUE_SIGNED 2   /* `integer` */
#define ASSAY_VALUE_UNSIGNED 3 /* `integer`, to be read as uint64_t */
#define ASSAY_VALUE_REAL 4     /* `real` */
#define ASSAY_VALUE_TEXT 5     /* `text` */
#define ASSAY_VALUE_LIST 6     /* `items` */
#define ASSAY_VALUE_MAP 7      /* `items`, in order, each with a `key` */

/* A tree of typed values: parameters, knobs, device facts, metrics and reporters' events. */
typedef struct assay_value {
  uint64_t size;
  uint64_t type;
  const char* key; /* Its name in the map that holds it, or NULL. */
  int64_t integer;
  double real;
  const char* text;
  const struct assay_value* const* items;
} assay_value;
ASSAY_PIN(assay_value, items, 48);

/* Where a call puts its explanation and its answer. The caller copies what it is given. */
typedef struct assay_sink {
  uint64_t size;
  void* context;
  /* Why the call does not return ASSAY_OK: what happened, and what to do about it. */
  void (*explain)(void* context, const char* text);
  /* The call's answer, where its comment says that it "gives" one. */
  void (*give)(void* context, const assay_value* value);
} assay_sink;
ASSAY_PIN(assay_sink, give, 24);

#define ASSAY_FIELD_INTEGER 0
#define ASSAY_FIELD_REAL 1
#define ASSAY_FIELD_BOOL 2
#define ASSAY_FIELD_CHOICE 3
#define ASSAY_FIELD_TEXT 4
/* The index of another device of the same backend. The text "each" makes one problem for each of
 * them, and "none" leaves the parameter out. */
#define ASSAY_FIELD_PEER 5

#define ASSAY_FIELD_ALWAYS_IN_ID 1u /* A case's id shows it even when it has its default. */
#define ASSAY_FIELD_HAS_RANGE 2u    /* `minimum` and `maximum` apply, both included. */
/* A workload's integer parameter that it works out itself, as from the size of a file. No user may
 * set it. It is null in the first `pose` of a problem, whose `derived` gives its value. */
#define ASSAY_FIELD_DERIVED 4u
/* A workload's parameter with no default that users may leave out. `params` then lacks it. */
#define ASSAY_FIELD_OPTIONAL 8u

/* One line of a schema. The host checks users' input against it, and `assay list` prints it. */
typedef struct assay_field {
  uint64_t size;
  uint32_t type;
  uint32_t flags;
  const char* name;
  const char* help; /* One line. */
  const char* unit; /* "bytes" lets users write 256MiB. May be NULL. */
  /* The default as a suite would spell it, or an expression over the fields before this one and
   * the device's facts: "1Mi", "m", "trans_a ? m : k", "dtype == 'f64' ? 'f64' : 'f32'",
   * "4 * device.cache_bytes". NULL if there is none. */
  const char* fallback;
  const char* const* choices; /* In lower case. */
  double minimum;
  double maximum;
} assay_field;
ASSAY_PIN(assay_field, maximum, 64);

ASSAY_END_C
#endif
