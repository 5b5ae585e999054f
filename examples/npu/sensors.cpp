// The sensors. They run in a process of their own, so they cannot use the backend's open card.
#include <assay/sensors.hpp>

#include "driver_api.hpp"

namespace {

class CardSensors : public assay::Watch {
 public:
  // It is offered the devices of every backend. It turns down what it can without the driver.
  explicit CardSensors(const assay::Value& facts) {
    if (facts["kind"] == "other" && facts.has("uuid")) {
      for (; const driver_card* card = api().driver_describe(index_); ++index_) {
        if (facts["uuid"] == card->uuid) return;
      }
    }
    throw assay::Unsupported("it is no npu card");
  }

  // Called up to 20 times a second. Leave out what is unknown: never give 0 for it.
  assay::Value read(const assay::Value::List& /*our_processes*/) override {
    driver_status status{};
    check(api().driver_read_status(index_, &status));
    return assay::Value::Map{{"temperature_c", status.temperature_c},
                             {"core_voltage", status.core_volts},
                             {"memory_refreshes", status.memory_refreshes}};
  }

 private:
  uint32_t index_ = 0;
};

}  // namespace

// temperature_c is one of the standard readings of sensors.h. The others are declared here.
ASSAY_PLUGIN(plugin) {
  assay::add_sensors<CardSensors>(
      plugin, {.name = "npu",
               .help = "the npu cards, through their driver",
               .readings = {assay::real_field("core_voltage", "the supply of its tiles").unit("V")},
               .counters = {assay::integer_field("memory_refreshes",
                                                 "how often its memory was refreshed")}});
}
