/* A solution of the bundled workload vector_add, c = a + b. It shares no code with the backend:
 * it asks the job for the driver's handles, and calls the driver itself. */
#include <stdlib.h>
#include <string.h>

#include <assay/abilities/native.h>
#include <assay/plugin.h>
#include <assay/solution.h>

#include "driver_api.h"

typedef struct {
  assay_operation table;
  driver_queue* queue;
  driver_span a;
  driver_span b;
  driver_span c;
  uint64_t n;
} addition;

/* This is what is timed. It does not wait: the backend's timer or its `sync` does. */
static assay_status enqueue(void* state, const assay_sink* sink) {
  const addition* it = state;
  (void)sink;
  api.driver_enqueue_add(it->queue, it->a, it->b, it->c, it->n);
  return ASSAY_OK;
}

/* What it turns down is reported as skipped, with the reason. */
static assay_status accept_job(void* data, const assay_job* job, const assay_sink* sink) {
  (void)data;
  if (job->tensors[0]->dtype == ASSAY_F32) return ASSAY_OK;
  return refuse(sink, ASSAY_UNSUPPORTED, "it adds f32 only");
}

static const assay_native* native_of(const assay_job* job) {
  return job->backend->ability(job->backend->data, ASSAY_NATIVE);
}

/* A tensor starts at an offset in its buffer, behind a guard band. */
static driver_span span_of(const assay_job* job, const assay_tensor* tensor) {
  return (driver_span){native_of(job)->buffer(job->device, tensor->buffer), tensor->offset_bytes};
}

/* Not timed: compile, plan and ask for a workspace here. The backend keeps the handles. */
static assay_status create(void* data, const assay_job* job, const assay_value* knobs,
                           const assay_operation** operation, const assay_sink* sink) {
  (void)data, (void)knobs;
  const assay_status loaded = load_driver(sink);
  if (loaded != ASSAY_OK) return loaded;
  addition* made = malloc(sizeof *made);
  if (made == NULL) return refuse(sink, ASSAY_FAILED, "out of host memory");
  *made = (addition){
      .table = {.size = sizeof made->table, .state = made, .enqueue = enqueue, .destroy = free},
      .queue = native_of(job)->handle(job->device, "queue"),
      .a = span_of(job, job->tensors[0]),
      .b = span_of(job, job->tensors[1]),
      .c = span_of(job, job->tensors[2]),
      .n = job->tensors[2]->sizes[0]};
  *operation = &made->table;
  return ASSAY_OK;
}

static const assay_solution solution = {.size = sizeof solution,
                                        .name = "driver",
                                        .help = "the driver's own kernel",
                                        .workload = "vector_add",
                                        .backend = "@NAME@",
                                        .accept = accept_job,
                                        .create = create};

static const void* table(const char* role, uint32_t index) {
  return index == 0 && strcmp(role, ASSAY_SOLUTION) == 0 ? &solution : NULL;
}

/* assay_add_plugin() defines the name and the version. */
const assay_plugin* assay_plugin_entry(const assay_host* host) {
  static const assay_plugin plugin = {.size = sizeof plugin,
                                      .abi_major = ASSAY_ABI_MAJOR,
                                      .abi_minor = ASSAY_ABI_MINOR,
                                      .name = ASSAY_PLUGIN_NAME,
                                      .version = ASSAY_PLUGIN_VERSION,
                                      .table = table};
  (void)host;
  return &plugin;
}
