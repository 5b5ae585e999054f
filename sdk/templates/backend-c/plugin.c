/* A backend, and one solution that runs on it. The device is a stand-in: its memory is the heap,
 * and its queue is a thread that runs one kernel at a time. Replace them with calls to a driver. */
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <assay/backend.h>
#include <assay/plugin.h>
#include <assay/solution.h>

static assay_status refuse(const assay_sink* sink, assay_status status, const char* why) {
  sink->explain(sink->context, why);
  return status;
}

/* The backend. What a device and a buffer are is its own affair. */

struct assay_device {
  pthread_t kernel;
  bool busy;
};

static void wait_for(assay_device* device) {
  if (device->busy) pthread_join(device->kernel, NULL);
  device->busy = false;
}

static char* address(assay_buffer* buffer, uint64_t offset) { return (char*)buffer + offset; }

/* With no driver or no device, return ASSAY_UNAVAILABLE and name what is missing. */
static assay_status list_devices(void* data, const assay_sink* sink) {
  const assay_value name = {sizeof name, ASSAY_VALUE_TEXT, .key = "name", .text = "A stand-in"};
  const assay_value kind = {sizeof kind, ASSAY_VALUE_TEXT, .key = "kind", .text = "other"};
  const assay_value* facts[] = {&name, &kind, NULL};
  const assay_value device = {sizeof device, ASSAY_VALUE_MAP, .items = facts};
  const assay_value* devices[] = {&device, NULL};
  const assay_value list = {sizeof list, ASSAY_VALUE_LIST, .items = devices};
  (void)data;
  sink->give(sink->context, &list);
  return ASSAY_OK;
}

static assay_status open_device(void* data, uint32_t index, const assay_value* options,
                                assay_device** device, const assay_sink* sink) {
  (void)data, (void)options;
  if (index != 0) return refuse(sink, ASSAY_INVALID, "there is only the device 0");
  *device = calloc(1, sizeof **device);
  return *device != NULL ? ASSAY_OK : refuse(sink, ASSAY_FAILED, "out of host memory");
}

static void close_device(assay_device* device) {
  wait_for(device);
  free(device);
}

static assay_status allocate(assay_device* device, uint64_t bytes, uint32_t place, uint32_t peer,
                             assay_buffer** buffer, const assay_sink* sink) {
  (void)device, (void)peer;
  if (place != ASSAY_PLACE_DEVICE) {
    return refuse(sink, ASSAY_UNSUPPORTED, "it allocates on the device only");
  }
  *buffer = malloc(bytes);
  return *buffer != NULL ? ASSAY_OK : refuse(sink, ASSAY_FAILED, "out of device memory");
}

static void release(assay_device* device, assay_buffer* buffer) {
  wait_for(device);
  free(buffer);
}

static assay_status write_buffer(assay_device* device, assay_buffer* buffer, uint64_t offset,
                                 const void* from, uint64_t bytes, const assay_sink* sink) {
  (void)sink;
  wait_for(device);
  memcpy(address(buffer, offset), from, bytes);
  return ASSAY_OK;
}

static assay_status read_buffer(assay_device* device, assay_buffer* buffer, uint64_t offset,
                                void* to, uint64_t bytes, const assay_sink* sink) {
  (void)sink;
  wait_for(device);
  memcpy(to, address(buffer, offset), bytes);
  return ASSAY_OK;
}

/* The host stops its clock when this returns, so it must not return before the work is done. */
static assay_status sync_device(assay_device* device, const assay_sink* sink) {
  (void)sink;
  wait_for(device);
  return ASSAY_OK;
}

static const assay_backend backend = {.size = sizeof backend,
                                      .name = "@NAME@",
                                      .help = "a stand-in device, made of a thread and the heap",
                                      .list_devices = list_devices,
                                      .open = open_device,
                                      .close = close_device,
                                      .allocate = allocate,
                                      .release = release,
                                      .write = write_buffer,
                                      .read = read_buffer,
                                      .sync = sync_device};

/* The solution, for the bundled workload vector_add: c = a + b. */

typedef struct {
  assay_operation table;
  const assay_job* job;
} addition;

static float* floats(const assay_tensor* tensor) {
  return (float*)address(tensor->buffer, tensor->offset_bytes);
}

static void* add(void* state) {
  const assay_tensor* const* tensors = ((addition*)state)->job->tensors;
  const float* a = floats(tensors[0]);
  const float* b = floats(tensors[1]);
  float* c = floats(tensors[2]);
  for (uint64_t i = 0; i < tensors[2]->sizes[0]; ++i) c[i] = a[i] + b[i];
  return NULL;
}

static assay_status enqueue(void* state, const assay_sink* sink) {
  assay_device* device = ((addition*)state)->job->device;
  wait_for(device); /* For the kernel before; hence ASSAY_OPERATION_SYNCHRONISES below. */
  device->busy = pthread_create(&device->kernel, NULL, add, state) == 0;
  return device->busy ? ASSAY_OK : refuse(sink, ASSAY_FAILED, "the kernel did not start");
}

static void destroy(void* state) {
  wait_for(((addition*)state)->job->device);
  free(state);
}

static assay_status accept_job(void* data, const assay_job* job, const assay_sink* sink) {
  (void)data;
  if (job->tensors[0]->dtype == ASSAY_F32) return ASSAY_OK;
  return refuse(sink, ASSAY_UNSUPPORTED, "it adds f32 only");
}

static assay_status create(void* data, const assay_job* job, const assay_value* knobs,
                           const assay_operation** operation, const assay_sink* sink) {
  (void)data, (void)knobs;
  addition* made = malloc(sizeof *made);
  if (made == NULL) return refuse(sink, ASSAY_FAILED, "out of host memory");
  made->job = job;
  made->table = (assay_operation){.size = sizeof made->table,
                                  .state = made,
                                  .flags = ASSAY_OPERATION_SYNCHRONISES,
                                  .enqueue = enqueue,
                                  .destroy = destroy};
  *operation = &made->table;
  return ASSAY_OK;
}

static const assay_solution solution = {.size = sizeof solution,
                                        .name = "plain",
                                        .help = "a plain loop",
                                        .workload = "vector_add",
                                        .backend = "@NAME@",
                                        .accept = accept_job,
                                        .create = create};

static const void* table(const char* role, uint32_t index) {
  if (index == 0 && strcmp(role, ASSAY_BACKEND) == 0) return &backend;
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
