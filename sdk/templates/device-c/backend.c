/* The backend: cards, their memory, one queue on each, and a timer. It knows no workload. */
#include <stdlib.h>
#include <string.h>

#include <assay/abilities/native.h>
#include <assay/abilities/timers.h>
#include <assay/backend.h>
#include <assay/plugin.h>

#include "driver_api.h"

enum { most_cards = 64, facts_of_a_card = 6 };

/* What a device and a buffer are is the backend's own affair. Here a buffer is the driver's. */
struct assay_device {
  driver_queue* queue;
};

static driver_memory* memory_of(assay_buffer* buffer) { return (driver_memory*)buffer; }

static assay_value text(const char* key, const char* value) {
  return (assay_value){sizeof(assay_value), ASSAY_VALUE_TEXT, .key = key, .text = value};
}

static assay_value integer(const char* key, int64_t value) {
  return (assay_value){sizeof(assay_value), ASSAY_VALUE_SIGNED, .key = key, .integer = value};
}

/* A map or a list points to its items, and NULL ends them. */
typedef struct {
  assay_value facts[facts_of_a_card];
  const assay_value* items[facts_of_a_card + 1];
  assay_value map;
} description;

/* Sensors find a card by its `uuid` or `pci`, and a suite's `require` takes any of its facts. */
static const assay_value* describe(const driver_card* card, description* into) {
  *into =
      (description){.facts = {text("name", card->name), text("kind", "other"),
                              text("uuid", card->uuid), integer("memory_bytes", card->memory_bytes),
                              integer("tiles", card->tiles), text("firmware", card->firmware)},
                    .map = {sizeof into->map, ASSAY_VALUE_MAP, .items = into->items}};
  for (int fact = 0; fact < facts_of_a_card; ++fact) into->items[fact] = &into->facts[fact];
  return &into->map;
}

static assay_status list_devices(void* data, const assay_sink* sink) {
  (void)data;
  const assay_status loaded = load_driver(sink);
  if (loaded != ASSAY_OK) return loaded;
  description described[most_cards];
  const assay_value* cards[most_cards + 1] = {NULL};
  for (uint32_t index = 0; index < most_cards && api.driver_describe(index) != NULL; ++index)
    cards[index] = describe(api.driver_describe(index), &described[index]);
  if (cards[0] == NULL) return refuse(sink, ASSAY_UNAVAILABLE, "the driver finds no card");
  sink->give(sink->context, &(assay_value){sizeof(assay_value), ASSAY_VALUE_LIST, .items = cards});
  return ASSAY_OK;
}

/* The process that opens a card is not the one that listed them. */
static assay_status open_device(void* data, uint32_t index, const assay_value* options,
                                assay_device** device, const assay_sink* sink) {
  (void)data, (void)options;
  const assay_status loaded = load_driver(sink);
  if (loaded != ASSAY_OK) return loaded;
  *device = malloc(sizeof **device);
  if (*device == NULL) return refuse(sink, ASSAY_FAILED, "out of host memory");
  const assay_status opened = check(api.driver_open(index, &(*device)->queue), sink);
  if (opened != ASSAY_OK) free(*device);
  return opened;
}

static void close_device(assay_device* device) {
  api.driver_close(device->queue);
  free(device);
}

static assay_status allocate(assay_device* device, uint64_t bytes, uint32_t place, uint32_t peer,
                             assay_buffer** buffer, const assay_sink* sink) {
  (void)peer;
  if (place != ASSAY_PLACE_DEVICE)
    return refuse(sink, ASSAY_UNSUPPORTED, "it allocates on the device only");
  driver_memory* memory = NULL;
  const assay_status status = check(api.driver_allocate(device->queue, bytes, &memory), sink);
  *buffer = (assay_buffer*)memory;
  return status;
}

static void release(assay_device* device, assay_buffer* buffer) {
  (void)device;
  api.driver_free(memory_of(buffer));
}

/* Both copies wait for earlier work. Offsets and lengths need not be aligned. */
static assay_status write_buffer(assay_device* device, assay_buffer* buffer, uint64_t offset,
                                 const void* from, uint64_t bytes, const assay_sink* sink) {
  (void)device, (void)sink;
  api.driver_write((driver_span){memory_of(buffer), offset}, from, bytes);
  return ASSAY_OK;
}

static assay_status read_buffer(assay_device* device, assay_buffer* buffer, uint64_t offset,
                                void* to, uint64_t bytes, const assay_sink* sink) {
  (void)device, (void)sink;
  api.driver_read((driver_span){memory_of(buffer), offset}, to, bytes);
  return ASSAY_OK;
}

/* The host stops its clock when this returns, so it must not return before the work is done. */
static assay_status sync_device(assay_device* device, const assay_sink* sink) {
  (void)sink;
  api.driver_finish(device->queue);
  return ASSAY_OK;
}

/* A solution in another plugin sees only these two: the driver's own handles. */
static void* native_buffer(assay_device* device, assay_buffer* buffer) {
  (void)device;
  return memory_of(buffer);
}

static void* native_handle(assay_device* device, const char* name) {
  return strcmp(name, "queue") == 0 ? device->queue : NULL;
}

/* `spans->enqueue` calls the solution, once or many times, so its work lands between the two
 * timestamps on the same queue. */
static assay_status time_spans(void* data, assay_device* device, const assay_spans* spans,
                               double* times_ns, const assay_sink* sink) {
  (void)data, (void)sink;
  for (uint64_t span = 0; span < spans->count; ++span) {
    assay_status status = spans->prepare != NULL ? spans->prepare(spans->context) : ASSAY_OK;
    if (status != ASSAY_OK) return status;
    int64_t start_ns = 0;
    int64_t end_ns = 0;
    api.driver_enqueue_timestamp(device->queue, &start_ns);
    status = spans->enqueue(spans->context);
    api.driver_enqueue_timestamp(device->queue, &end_ns);
    api.driver_finish(device->queue);
    if (status != ASSAY_OK) return status;
    times_ns[span] = (double)(end_ns - start_ns);
  }
  return ASSAY_OK;
}

/* Each further ability is one more table: see assay/abilities. */
static const void* ability(void* data, const char* name) {
  static const assay_native native = {
      .size = sizeof native, .buffer = native_buffer, .handle = native_handle};
  static const assay_timer timer = {.size = sizeof timer,
                                    .name = "timestamps",
                                    .help = "the card's own clock",
                                    .resolution_ns = 1,
                                    .time = time_spans};
  static const assay_timer* const listed[] = {&timer, NULL};
  static const assay_timers timers = {.size = sizeof timers, .timers = listed};
  (void)data;
  if (strcmp(name, ASSAY_NATIVE) == 0) return &native;
  if (strcmp(name, ASSAY_TIMERS) == 0) return &timers;
  return NULL;
}

static const assay_field tiles = {.size = sizeof tiles,
                                  .type = ASSAY_FIELD_INTEGER,
                                  .name = "tiles",
                                  .help = "how many of its tiles work"};
static const assay_field firmware = {.size = sizeof firmware,
                                     .type = ASSAY_FIELD_TEXT,
                                     .name = "firmware",
                                     .help = "the version of its firmware"};
static const assay_field* const own_facts[] = {&tiles, &firmware, NULL};

static const assay_backend backend = {.size = sizeof backend,
                                      .name = "@NAME@",
                                      .help = "a stand-in device, made of a thread and the heap",
                                      .facts = own_facts,
                                      .list_devices = list_devices,
                                      .open = open_device,
                                      .close = close_device,
                                      .allocate = allocate,
                                      .release = release,
                                      .write = write_buffer,
                                      .read = read_buffer,
                                      .sync = sync_device,
                                      .ability = ability};

static const void* table(const char* role, uint32_t index) {
  return index == 0 && strcmp(role, ASSAY_BACKEND) == 0 ? &backend : NULL;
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
