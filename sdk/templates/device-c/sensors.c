/* The sensors. They run in a process of their own, so they cannot use the backend's open card. */
#include <stdlib.h>
#include <string.h>

#include <assay/plugin.h>
#include <assay/sensors.h>

#include "driver_api.h"

struct assay_watch {
  uint32_t index;
};

/* NULL if the map has no such text. */
static const char* text_in(const assay_value* map, const char* key) {
  for (const assay_value* const* item = map->items; item != NULL && *item != NULL; ++item) {
    if ((*item)->type == ASSAY_VALUE_TEXT && strcmp((*item)->key, key) == 0) return (*item)->text;
  }
  return NULL;
}

/* It is offered the devices of every backend. It turns down what it can without the driver. */
static assay_status watch(void* data, const assay_value* facts, assay_watch** made,
                          const assay_sink* sink) {
  (void)data;
  const char* uuid = text_in(facts, "uuid");
  if (uuid != NULL && strcmp(text_in(facts, "kind"), "other") == 0) {
    const assay_status loaded = load_driver(sink);
    if (loaded != ASSAY_OK) return loaded;
    for (uint32_t index = 0; api.driver_describe(index) != NULL; ++index) {
      if (strcmp(api.driver_describe(index)->uuid, uuid) != 0) continue;
      *made = malloc(sizeof **made);
      if (*made == NULL) return refuse(sink, ASSAY_FAILED, "out of host memory");
      (*made)->index = index;
      return ASSAY_OK;
    }
  }
  return refuse(sink, ASSAY_UNSUPPORTED, "it is no @NAME@ card");
}

/* Called up to 20 times a second. Leave out what is unknown: never give 0 for it. */
static assay_status read_card(assay_watch* self, const assay_value* ours, const assay_sink* sink) {
  (void)ours;
  driver_status status;
  const assay_status result = check(api.driver_read_status(self->index, &status), sink);
  if (result != ASSAY_OK) return result;
  const assay_value temperature = {sizeof temperature, ASSAY_VALUE_REAL, .key = "temperature_c",
                                   .real = status.temperature_c};
  const assay_value voltage = {sizeof voltage, ASSAY_VALUE_REAL, .key = "core_voltage",
                               .real = status.core_volts};
  const assay_value refreshes = {sizeof refreshes, ASSAY_VALUE_SIGNED, .key = "memory_refreshes",
                                 .integer = status.memory_refreshes};
  const assay_value* items[] = {&temperature, &voltage, &refreshes, NULL};
  sink->give(sink->context, &(assay_value){sizeof(assay_value), ASSAY_VALUE_MAP, .items = items});
  return ASSAY_OK;
}

static void release(assay_watch* self) { free(self); }

/* temperature_c is one of the standard readings of sensors.h. The others are declared here. */
static const assay_field core_voltage = {.size = sizeof core_voltage,
                                         .type = ASSAY_FIELD_REAL,
                                         .name = "core_voltage",
                                         .help = "the supply of its tiles",
                                         .unit = "V"};
static const assay_field memory_refreshes = {.size = sizeof memory_refreshes,
                                             .type = ASSAY_FIELD_INTEGER,
                                             .name = "memory_refreshes",
                                             .help = "how often its memory was refreshed"};
static const assay_field* const gauges[] = {&core_voltage, NULL};
static const assay_field* const counters[] = {&memory_refreshes, NULL};

static const assay_sensors sensors = {.size = sizeof sensors,
                                      .name = "@NAME@",
                                      .help = "the @NAME@ cards, through their driver",
                                      .readings = gauges,
                                      .watch = watch,
                                      .read = read_card,
                                      .release = release,
                                      .counters = counters};

static const void* table(const char* role, uint32_t index) {
  return index == 0 && strcmp(role, ASSAY_SENSORS) == 0 ? &sensors : NULL;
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
