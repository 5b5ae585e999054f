/* A plugin that forgets to make a function static. */
#include <string.h>

#include <assay/plugin.h>
#include <assay/sensors.h>

static assay_status watch(void* data, const assay_value* facts, assay_watch** made,
                          const assay_sink* sink) {
  (void)data, (void)facts, (void)made;
  sink->explain(sink->context, "it knows no device");
  return ASSAY_UNSUPPORTED;
}

static assay_status read_none(assay_watch* self, const assay_value* ours, const assay_sink* sink) {
  (void)self, (void)ours, (void)sink;
  return ASSAY_OK;
}

static void release(assay_watch* self) { (void)self; }

const void* find_table(const char* role, uint32_t index) {
  static const assay_sensors sensors = {sizeof sensors, NULL,      "leaky", "None", NULL,
                                        watch,          read_none, release, NULL};
  return strcmp(role, ASSAY_SENSORS) == 0 && index == 0 ? &sensors : NULL;
}

const assay_plugin* assay_plugin_entry(const assay_host* host) {
  static const assay_plugin plugin = {sizeof plugin, ASSAY_ABI_MAJOR, ASSAY_ABI_MINOR, "leaky",
                                      "1",           find_table};
  (void)host;
  return &plugin;
}
