// The gauges of a fleet. Their number grows with its devices, and not with the cases of each.
#pragma once

#include "gauges.hpp"
#include "wording/fleet.hpp"

namespace assay::prometheus {

inline constexpr Gauge fleet_passed{"assay_fleet_passed", "1 if the fleet passed, and else 0."};
inline constexpr Gauge nodes{"assay_fleet_nodes", "How many nodes have each verdict."};
inline constexpr Gauge node_info{"assay_fleet_node_info", "Always 1, with the node's verdict."};
inline constexpr Gauge node_ok{"assay_fleet_node_ok", "1 if its verdict is ok, and else 0."};
inline constexpr Gauge device_info{"assay_fleet_device_info",
                                   "Always 1; its labels describe the device."};
inline constexpr Gauge device_ok{"assay_fleet_device_ok", "1 if its verdict is ok, and else 0."};
inline constexpr Gauge least_ratio{"assay_fleet_device_least_ratio",
                                   "Its rate over the median of like devices, in its worst case."};

class FleetGauges : public Report {
 public:
  FleetGauges(Output output, const Value& /*options*/) : output_(output) {}

  void event(std::string_view name, const Value& data) override {
    if (name == "fleet") open_fleet(data);
    if (name == "node") take(data);
    if (name == "fleet_end") gauges_.write(output_);
  }

 private:
  static Value least_of(const Value& ratios) {
    Value least;
    for (const Value& ratio : ratios.list()) {
      if (wording::is_finite(ratio) && (least.is_null() || ratio.real() < least.real()))
        least = ratio;
    }
    return least;
  }

  void open_fleet(const Value& fleet) {
    fleet_ = fleet;
    suite_ = suite_label(fleet);
    gauges_.add(fleet_passed, suite_, fleet["passed"] == true ? 1 : 0);
    for (const auto& [verdict, count] : fleet["counts"].map())
      gauges_.add(nodes, suite_ + label("verdict", verdict), count);
  }

  void take(const Value& node) {
    const std::string of_node = suite_ + label("node", names_.add(node["name"].text()));
    gauges_.add(node_info, of_node + label("verdict", node["verdict"].text()), 1);
    gauges_.add(node_ok, of_node, node["verdict"] == "ok" ? 1 : 0);
    wording::DistinctNames ids;
    for (const Value& device : node["devices"].list()) {
      const std::string labels = of_node + label("device", ids.add(device["id"].text()));
      std::string about =
          labels + label("model", text_in(wording::group_of(device, fleet_)["name"]));
      for (const char* key : {"uuid", "pci", "driver", "verdict"})
        about += label(key, text_in(device[key]));
      gauges_.add(device_info, about, 1);
      gauges_.add(device_ok, labels, device["verdict"] == "ok" ? 1 : 0);
      gauges_.add(least_ratio, labels, least_of(device["ratios"]));
    }
  }

  Output output_;
  Value fleet_;
  std::string suite_;
  Gauges gauges_;
  wording::DistinctNames names_;
};

}  // namespace assay::prometheus
