/* A workload, y = x * x + x, and one solution that runs it on the backend cpu. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <assay/abilities/native.h>
#include <assay/plugin.h>
#include <assay/solution.h>
#include <assay/workload.h>

enum { X, Y }; /* The tensors, in the order in which solutions get them. */

static assay_status refuse(const assay_sink* sink, assay_status status, const char* why) {
  sink->explain(sink->context, why);
  return status;
}

static void give_map(const assay_sink* sink, const assay_value* first, const assay_value* second) {
  const assay_value* items[] = {first, second, NULL};
  const assay_value map = {sizeof map, ASSAY_VALUE_MAP, .items = items};
  sink->give(sink->context, &map);
}

/* The workload. */

typedef struct {
  assay_problem table;
  assay_tensor x, y;
  const assay_tensor* tensors[3];
} problem;

/* From 0 to 1. An element depends on the seed and its index alone, so it can be made again. */
static assay_status fill(void* state, uint64_t pattern, uint64_t seed, const assay_elements* into,
                         const assay_sink* sink) {
  (void)state, (void)pattern, (void)sink;
  for (uint64_t i = 0; i < into->count; ++i) {
    uint64_t bits = seed;
    for (int round = 0; round < 3; ++round) {
      bits = ((bits ^ bits >> 32) + into->first + i + 1) * UINT64_C(0x9e3779b97f4a7c15);
    }
    ((float*)into->data)[i] = (float)(bits >> 40) * 0x1p-24F;
  }
  return ASSAY_OK;
}

/* It reads in chunks, as a tensor may fill most of the machine's memory. */
static assay_status check(void* state, const assay_evidence* evidence, const assay_sink* sink) {
  enum { CHUNK = 8192 };
  const uint64_t n = ((problem*)state)->y.sizes[0];
  uint64_t off = 0;
  assay_value index = {sizeof index, ASSAY_VALUE_UNSIGNED, .key = "index"};
  char first_off[96] = "";
  for (uint64_t first = 0; first < n; first += CHUNK) {
    float x[CHUNK], y[CHUNK];
    const uint64_t count = n - first < CHUNK ? n - first : CHUNK;
    const assay_elements given = {sizeof given, X, first, count, x};
    const assay_elements found = {sizeof found, Y, first, count, y};
    assay_status status = evidence->read_input(evidence->context, &given, sink);
    if (status == ASSAY_OK) status = evidence->read_output(evidence->context, &found, sink);
    if (status != ASSAY_OK) return status;

    for (uint64_t i = 0; i < count; ++i) {
      /* Two roundings, each by at most half an epsilon. A NaN fails this comparison too. */
      const double expected = (double)x[i] * x[i] + x[i];
      if (fabs(y[i] - expected) <= FLT_EPSILON * expected || off++ > 0) continue;
      index.integer = (int64_t)(first + i);
      snprintf(first_off, sizeof first_off, "y[%" PRIu64 "] is %.9g, expected %.9g", first + i,
               y[i], expected);
    }
  }

  if (off == 0) {
    const assay_value coverage = {sizeof coverage, ASSAY_VALUE_TEXT, .key = "coverage",
                                  .text = "every element"};
    give_map(sink, &coverage, NULL);
    return ASSAY_OK;
  }
  const assay_value tensor = {sizeof tensor, ASSAY_VALUE_UNSIGNED, .key = "tensor", .integer = Y};
  give_map(sink, &tensor, &index);
  char why[160];
  snprintf(why, sizeof why, "%s; %" PRIu64 " of %" PRIu64 " are off", first_off, off, n);
  return refuse(sink, ASSAY_WRONG, why);
}

static assay_tensor vector(const char* name, uint32_t role, uint64_t n) {
  return (assay_tensor){sizeof(assay_tensor), name,          ASSAY_F32, role, .rank = 1,
                        .sizes = {n},         .strides = {1}};
}

static assay_status pose(void* data, const assay_value* params, const assay_problem** posed,
                         const assay_sink* sink) {
  (void)data;
  uint64_t n = 0; /* The host has held it to the schema. */
  for (const assay_value* const* param = params->items; *param != NULL; ++param) {
    if (strcmp((*param)->key, "n") == 0) n = (uint64_t)(*param)->integer;
  }
  problem* made = malloc(sizeof *made);
  if (made == NULL) return refuse(sink, ASSAY_FAILED, "out of host memory");
  *made = (problem){.table = {.size = sizeof made->table,
                              .state = made,
                              .tensors = made->tensors,
                              .flops = 2 * n,
                              .read_bytes = n * sizeof(float),
                              .write_bytes = n * sizeof(float),
                              .arithmetic = ASSAY_F32,
                              .patterns = 1,
                              .fill = fill,
                              .check = check,
                              .destroy = free},
                    .x = vector("x", ASSAY_ROLE_IN, n),
                    .y = vector("y", ASSAY_ROLE_OUT, n),
                    .tensors = {&made->x, &made->y, NULL}};
  *posed = &made->table;
  return ASSAY_OK;
}

/* The parameters for about so many elements: `assay plugin check` asks for odd numbers. */
static assay_status shape(void* data, uint64_t elements, const assay_sink* sink) {
  (void)data;
  const assay_value n = {sizeof n, ASSAY_VALUE_UNSIGNED, .key = "n", .integer = (int64_t)elements};
  give_map(sink, &n, NULL);
  return ASSAY_OK;
}

static const assay_field n_field = {.size = sizeof n_field,
                                    .type = ASSAY_FIELD_INTEGER,
                                    .flags = ASSAY_FIELD_ALWAYS_IN_ID | ASSAY_FIELD_HAS_RANGE,
                                    .name = "n",
                                    .help = "elements",
                                    .fallback = "1Mi",
                                    .minimum = 1,
                                    .maximum = 0x1p48};
static const assay_field* const schema[] = {&n_field, NULL};
static const assay_workload workload = {.size = sizeof workload,
                                        .name = "@NAME@",
                                        .help = "y = x * x + x",
                                        .params = schema,
                                        .pose = pose,
                                        .shape = shape};

/* The solution. Others may come from other plugins, or from kernels that a suite names. */

typedef struct {
  assay_operation table;
  const float* x;
  float* y;
  uint64_t n;
} loop;

static assay_status enqueue(void* state, const assay_sink* sink) {
  const loop* it = state;
  (void)sink;
  for (uint64_t i = 0; i < it->n; ++i) it->y[i] = it->x[i] * it->x[i] + it->x[i];
  return ASSAY_OK;
}

static float* floats(const assay_job* job, const assay_tensor* tensor) {
  const assay_native* native = job->backend->ability(job->backend->data, ASSAY_NATIVE);
  return (float*)((char*)native->buffer(job->device, tensor->buffer) + tensor->offset_bytes);
}

static assay_status create(void* data, const assay_job* job, const assay_value* knobs,
                           const assay_operation** operation, const assay_sink* sink) {
  (void)data, (void)knobs;
  loop* made = malloc(sizeof *made);
  if (made == NULL) return refuse(sink, ASSAY_FAILED, "out of host memory");
  *made = (loop){
      .table = {.size = sizeof made->table, .state = made, .enqueue = enqueue, .destroy = free},
      .x = floats(job, job->tensors[X]),
      .y = floats(job, job->tensors[Y]),
      .n = job->tensors[Y]->sizes[0]};
  *operation = &made->table;
  return ASSAY_OK;
}

static const assay_solution solution = {.size = sizeof solution,
                                        .name = "plain",
                                        .help = "a plain loop on one thread",
                                        .workload = "@NAME@",
                                        .backend = "cpu",
                                        .create = create};

static const void* table(const char* role, uint32_t index) {
  if (index == 0 && strcmp(role, ASSAY_WORKLOAD) == 0) return &workload;
  if (index == 0 && strcmp(role, ASSAY_SOLUTION) == 0) return &solution;
  return NULL;
}

#ifndef ASSAY_PLUGIN_VERSION /* CMake passes that of the project. */
#define ASSAY_PLUGIN_VERSION "0"
#endif

const assay_plugin* assay_plugin_entry(const assay_host* host) {
  static const assay_plugin plugin = {.size = sizeof plugin,
                                      .abi_major = ASSAY_ABI_MAJOR,
                                      .abi_minor = ASSAY_ABI_MINOR,
                                      .name = "@NAME@",
                                      .version = ASSAY_PLUGIN_VERSION,
                                      .table = table};
  (void)host;
  return &plugin;
}
