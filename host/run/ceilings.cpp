#include "host/run/ceilings.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "host/measure/statistics.hpp"
#include "host/registry/disk_cache.hpp"
#include "host/results/cached_writes.hpp"
#include "host/results/serial.hpp"
#include "host/run/ceiling_probes.hpp"
#include "host/run/header.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/record.hpp"
#include "host/system/version.hpp"

namespace assay::host {
namespace {

constexpr const char* shelf = "ceilings";

struct CachedCeiling {
  std::string day;
  std::optional<MeasuredCeiling> ceiling;  ///< None if no probe could measure it.
  ASSAY_FIELDS(day, ceiling)
};

/// The ceilings of one device with one count of threads. A probe that met a busy machine must not
/// mislead for long: its answer lasts for that day, and only until a round shows a better rate.
class DeviceCeilings {
 public:
  DeviceCeilings(const PlannedCase& on, const Inventory& inventory)
      : on_(on), inventory_(inventory), cache_{Facts(*on.facts).cache_bytes(), {}} {}

  void find_arithmetic(const std::string& fact, double shown) {
    Words facts = stand_ins_for(fact);
    facts.insert(facts.begin(), fact);
    double best = 0;
    for (const std::string& each : facts) {
      if (is_always_measured(each) || stated(each) == 0) best = std::max(best, recall(each));
      best = std::max(best, stated(each));
    }
    if (shown <= best) return;
    for (const std::string& each : facts) measure_again(each);
  }

  /// `gbps` is the best rate of a round, by the bytes of its tensors.
  void find_memory(const std::map<uint64_t, double>& gbps) {
    // A processor's cache is shared with whatever else runs on the chip. A card's is its own.
    const bool measures_cache = Facts(*on_.facts).is_cpu() && cache_.stated_bytes > 0U;
    if (measures_cache) recall(cache_fact);
    if (stated(memory_fact) > 0) return;
    const double ceiling = recall(memory_fact);
    bool is_passed = false;
    bool is_cache_larger = false;
    for (const auto& [bytes, rate] : gbps) {
      if (bytes > cache_.flattering_bytes()) {
        is_passed |= rate > ceiling;
      } else if (cache_.measured_bytes && bytes > *cache_.measured_bytes) {
        is_cache_larger |= ceiling > 0 && rate > cache_gain * ceiling;
      }
    }
    if (is_cache_larger) measure_again(cache_fact);
    if (is_passed) measure_again(memory_fact);
  }

  void add_to(std::vector<MeasuredCeiling>& ceilings) const {
    for (const auto& [fact, ceiling] : known_) {
      if (ceiling) ceilings.push_back(*ceiling);
    }
  }

 private:
  double stated(const std::string& fact) const {
    return Facts(*on_.facts).positive(fact).value_or(0);
  }

  /// A new driver, or anything else that changes a fact, makes it another device. The memory's
  /// ceiling holds only for tensors as large as its probe's, and none holds for another probe.
  std::string key_of(const std::string& fact) const {
    return fmt::format("{} {} {} {} {} {} {} {}", version, machine_name(), on_.about.device_id(),
                       on_.threads.value_or(0), fact,
                       fact == memory_fact ? cache_.flattering_bytes() : 0, to_json(*on_.facts),
                       probe_stamp(on_, fact, inventory_));
  }

  /// Today's rate, which is measured now if none is kept; 0 if no probe can measure it.
  double recall(const std::string& fact) {
    if (!known_.contains(fact)) {
      const auto kept =
          from_value<CachedCeiling>(from_json(load_cached(shelf, key_of(fact)).value_or("null")));
      if (kept.day == today_) {
        adopt(fact, kept.ceiling);
      } else {
        measure(fact);
      }
    }
    return known_[fact] ? known_[fact]->rate : 0;
  }

  /// Once in a run, and only what has been measured before.
  void measure_again(const std::string& fact) {
    const auto known = known_.find(fact);
    if (known != known_.end() && known->second && add_once(repeated_, fact)) measure(fact);
  }

  void measure(const std::string& fact) {
    adopt(fact, fact == cache_fact ? probe_cache(on_, inventory_)
                                   : probe_ceiling(on_, fact, cache_, inventory_));
    store_cached(shelf, key_of(fact), to_json(to_value(CachedCeiling{today_, known_[fact]})));
  }

  /// Keeps the better of it and what is known.
  void adopt(const std::string& fact, std::optional<MeasuredCeiling> ceiling) {
    std::optional<MeasuredCeiling>& best = known_[fact];
    if (ceiling && (!best || ceiling->rate > best->rate)) best = std::move(ceiling);
    if (best && fact == cache_fact) cache_.measured_bytes = static_cast<uint64_t>(best->rate);
  }

  const PlannedCase& on_;
  const Inventory& inventory_;
  const std::string today_ = utc_now().substr(0, 10);
  CacheSize cache_;
  std::map<std::string, std::optional<MeasuredCeiling>> known_;
  Words repeated_;
};

}  // namespace

void CeilingFinder::note(const PlannedCase& planned, const Round& round) {
  if (round.status != Status::ok || !round.work) return;
  const Work& work = *round.work;
  for (const std::string& fact : ceiling_facts(work)) {
    const std::string key =
        planned.about.device_id() + "@" + std::to_string(round.method.threads.value_or(0));
    if (!needs_.contains(key)) needs_[key].example = planned;
    const bool is_memory = fact == memory_fact;
    double& best = is_memory ? needs_[key].gbps[work.tensor_bytes] : needs_[key].gflops[fact];
    const double amount = is_memory ? delivered_bytes(round) : static_cast<double>(work.flops);
    best = std::max(best, amount / median(round.samples_ns));
  }
}

std::vector<MeasuredCeiling> CeilingFinder::find(const Inventory& inventory) const {
  std::vector<MeasuredCeiling> ceilings;
  for (const auto& [key, need] : needs_) {
    DeviceCeilings device(need.example, inventory);
    for (const auto& [fact, shown] : need.gflops) device.find_arithmetic(fact, shown);
    if (!need.gbps.empty()) device.find_memory(need.gbps);
    device.add_to(ceilings);
  }
  return ceilings;
}

}  // namespace assay::host
