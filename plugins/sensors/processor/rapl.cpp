#include "rapl.hpp"

#include <cerrno>

namespace assay::sensors {
namespace {

constexpr double microjoules = 1e6;
/// The counters move about once a millisecond.
constexpr auto least_power_window = 40ms;
/// A fall that would mean more than this is a reset, as after a suspend, and no wrap-around.
constexpr double most_package_w = 5000;

}  // namespace

PackageEnergy::PackageEnergy() {
  // AMD's zones have this name too. intel-rapl-mmio repeats them, and `psys` contains them.
  for (const std::string& zone : paths_in(system_path("/sys/class/powercap"), "intel-rapl:*")) {
    if (!text_in(zone + "/name").starts_with("package-")) continue;
    const std::string path = zone + "/energy_uj";
    SystemFile counter(path);
    if (!counter.is_open()) {
      if (errno == EACCES) {
        log(ASSAY_LOG_VERBOSE,
            "the CPU's energy and power are left out, as only root may read " + path +
                "; to permit it, run `sudo chmod a+r /sys/class/powercap/intel-rapl:*/energy_uj`");
      }
      packages_.clear();
      return;
    }
    packages_.push_back(
        {std::move(counter), SystemFile(zone + "/max_energy_range_uj").number(microjoules)});
  }
}

bool PackageEnergy::accumulate(TimePoint now) {
  const Seconds gap = std::max<Seconds>(now - last_, 1s);
  bool is_whole = true;
  for (Package& package : packages_) {
    const Reading count_j = package.counter.number(microjoules);
    if (!(count_j >= 0)) {
      is_whole = false;
      continue;
    }
    double rise_j = *count_j - package.last_j.value_or(*count_j);
    if (rise_j < 0) {
      rise_j += package.range_j.value_or(0);
      if (rise_j < 0 || rise_j > most_package_w * gap.count()) {
        // What was used meanwhile is lost, and a sum without it would look right.
        packages_.clear();
        return false;
      }
    }
    energy_j_ += rise_j;
    package.last_j = count_j;
  }
  if (is_whole) last_ = now;
  return is_whole;
}

void PackageEnergy::read(TimePoint now, Readings& readings) {
  if (packages_.empty() || !accumulate(now)) return;
  if (!power_since_) power_since_ = {now, energy_j_};
  if (const Seconds window = now - power_since_->first; window >= least_power_window) {
    power_w_ = positive((energy_j_ - power_since_->second) / window.count());
    power_since_ = {now, energy_j_};
  }
  readings.set("energy_j", positive(energy_j_));
  readings.set("power_w", power_w_);
}

}  // namespace assay::sensors
