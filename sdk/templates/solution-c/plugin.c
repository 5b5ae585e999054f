/* A solution: one way to run the bundled workload vector_add, c = a + b, on the backend cpu. */
#include <stdlib.h>
#include <string.h>

#include <assay/abilities/native.h>
#include <assay/plugin.h>
#include <assay/solution.h>

typedef struct {
  assay_operation table;
  const float* a;
  const float* b;
  float* c;
  uint64_t n;
} addition;

static assay_status refuse(const assay_sink* sink, assay_status status, const char* why) {
  sink->explain(sink->context, why);
  return status;
}

/* This call is what is timed. */
static assay_status enqueue(void* state, const assay_sink* sink) {
  const addition* it = state;
  (void)sink;
  for (uint64_t i = 0; i < it->n; ++i) it->c[i] = it->a[i] + it->b[i];
  return ASSAY_OK;
}

/* What it turns down is reported as skipped, with the reason. */
static assay_status accept_job(void* data, const assay_job* job, const assay_sink* sink) {
  (void)data;
  if (job->tensors[0]->dtype == ASSAY_F32) return ASSAY_OK;
  return refuse(sink, ASSAY_UNSUPPORTED, "it adds f32 only");
}

/* A buffer is a handle. On cpu, cuda and hip, the backend can tell its address. */
static float* floats(const assay_job* job, const assay_tensor* tensor) {
  const assay_native* native = job->backend->ability(job->backend->data, ASSAY_NATIVE);
  return (float*)((char*)native->buffer(job->device, tensor->buffer) + tensor->offset_bytes);
}

/* Not timed: compile, plan and ask for a workspace here. */
static assay_status create(void* data, const assay_job* job, const assay_value* knobs,
                           const assay_operation** operation, const assay_sink* sink) {
  (void)data, (void)knobs;
  addition* made = malloc(sizeof *made);
  if (made == NULL) return refuse(sink, ASSAY_FAILED, "out of host memory");
  *made = (addition){
      .table = {.size = sizeof made->table, .state = made, .enqueue = enqueue, .destroy = free},
      .a = floats(job, job->tensors[0]),
      .b = floats(job, job->tensors[1]),
      .c = floats(job, job->tensors[2]),
      .n = job->tensors[2]->sizes[0]};
  *operation = &made->table;
  return ASSAY_OK;
}

static const assay_solution solution = {.size = sizeof solution,
                                        .name = "@NAME@",
                                        .help = "a plain loop on one thread",
                                        .workload = "vector_add",
                                        .backend = "cpu",
                                        .accept = accept_job,
                                        .create = create};

static const void* table(const char* role, uint32_t index) {
  return index == 0 && strcmp(role, ASSAY_SOLUTION) == 0 ? &solution : NULL;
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
