// Reporters and sensors for the host's tests.
#include <chrono>
#include <cmath>
#include <csignal>

#include <unistd.h>

#include <assay/reporter.hpp>
#include <assay/sensors.hpp>

#include "common/json.hpp"

namespace {

using assay::Value;

/// Writes each event as a line of JSON.
class Recorder : public assay::Report {
 public:
  Recorder(assay::Output output, const Value& options)
      : output_(output), fault_(options["fault"].text()) {
    wants = options;
  }

  void event(std::string_view name, const Value& data) override {
    output_.write(assay::json_text(Value::List{name, data}) + "\n");
    if (name != "result") return;
    if (fault_ == "crashes") std::raise(SIGSEGV);
    if (fault_ == "fails") throw assay::Failed("out of ink");
  }

  void finish() override {
    if (fault_ == "counts") throw assay::Failed("a page was torn");
  }

 private:
  assay::Output output_;
  std::string fault_;
};

/// A toy device draws 50 W, and warms from 40 degrees by 1 with each reading, if TOY_SENSORS is
/// set.
class ToySensors : public assay::Watch {
 public:
  explicit ToySensors(const Value& facts) {
    const char* kind = std::getenv("TOY_SENSORS");
    const char* card = std::getenv("TOY_FAULTY_CARD");  // Its PCI address, on any backend.
    if (kind == nullptr || (facts["name"] != "Toy" && facts["kind"] != "cpu" && card == nullptr))
      throw assay::Unsupported("it is no toy");
    kind_ = kind;
    is_faulty_card_ = facts["pci"] == (card != nullptr ? card : "0000:00:00.0");
  }

  Value read(const Value::List& our_processes) override {
    if (kind_ == "crashing" || (kind_ == "lost" && temperature_c_ > 41)) std::raise(SIGSEGV);
    const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
    Value readings = Value::Map{{"temperature_c", temperature_c_++},
                                {"power_w", 50},
                                {"energy_j", 50 * now.count()},
                                {"ecc_corrected", 7},
                                {"fan_rpm", NAN},
                                {"processes", our_processes.size()}};
    if (kind_ == "fading" && temperature_c_ > 43) readings.set("temperature_c", NAN);
    if (kind_ == "throttled") {
      readings.set("throttle", Value::List{"thermal"});
      readings.set("warnings", Value::List{"it is too hot; cool it"});
    }
    if (kind_ == "own") {
      readings.set("rail", 0.85);
      readings.set("odd\"<b>\033[2J", 3);
      // Too large for a double to see it rise.
      readings.set("retries", (uint64_t{1} << 60U) + (temperature_c_ > 41 ? 5 : 0));
      readings.set("stalls", 9);
      readings.set("units", 1);
    }
    read_use(readings, now);
    if (kind_ == "noisy_link") readings.set("retries", 1000 * temperature_c_);
    if (kind_ == "lost") readings.set("xid_errors", 0);
    // One card meets one error, between its first reading and its second.
    if (kind_.ends_with("_uncorrected") || kind_ == "xid_errors")
      readings.set(kind_, is_faulty_card_ && temperature_c_ > 41 ? 8 : 7);
    if (const char* heard = std::getenv("TOY_HEARD"); heard != nullptr && temperature_c_ > 43)
      std::fclose(std::fopen(heard, "w"));
    return readings;
  }

 private:
  void read_use(Value& readings, std::chrono::duration<double> now) const {
    // The kind "shared" has a program at work, while the file TOY_SHARED_WITH exists if that is
    // set.
    if (kind_ == "shared" || kind_ == "desktop" || kind_ == "stuck") {
      const char* file = std::getenv("TOY_SHARED_WITH");
      const bool is_there = kind_ != "stuck" && (file == nullptr || access(file, F_OK) == 0);
      readings.set("other_processes", is_there ? 1 : 0);
      readings.set("utilisation", kind_ == "stuck" || (is_there && kind_ == "shared") ? 1 : 0.02);
    }
    // A desktop's card, whose utilisation still shows the run that has just ended.
    if (kind_ == "lagging") {
      readings.set("other_processes", 1);
      readings.set("utilisation", now - opened_ < std::chrono::seconds(1) ? 1 : 0.02);
    }
  }

  std::string kind_;
  std::chrono::duration<double> opened_ = std::chrono::steady_clock::now().time_since_epoch();
  int temperature_c_ = 40;
  bool is_faulty_card_ = false;
};

}  // namespace

ASSAY_PLUGIN(plugin) {
  assay::add_reporter<Recorder>(
      plugin,
      {.name = "recorder",
       .help = "",
       .kinds = {"run", "comparison"},
       .options = {assay::bool_field("samples", ""),
                   assay::choice_field("log_level", "", {"error", "normal", "verbose", "debug"}),
                   assay::choice_field("fault", "", {"none", "crashes", "fails", "counts"})}});
  assay::add_sensors<ToySensors>(
      plugin, {.name = "toy",
               .help = "",
               .readings = {assay::real_field("rail", "").unit("V"),
                            assay::real_field("odd\"<b>\033[2J", "").unit("=\\\"\n\033[2J<i>")},
               .counters = {assay::integer_field("retries", "").unit("errors"),
                            assay::integer_field("pcie_uncorrected", ""),
                            assay::integer_field("stalls", "")}});
}
