#include "host/analysis/tiles.hpp"

#include <algorithm>
#include <cmath>

namespace assay::host {
namespace {

/// A plugin gave it, so it may be anything.
std::optional<double> positive(const Value& value) {
  return value.is_number() && value.real() > 0 ? std::optional(value.real()) : std::nullopt;
}

std::optional<double> side(const Value& pair, size_t index) {
  const bool is_pair = pair.type() == ASSAY_VALUE_LIST && pair.list().size() == 2;
  return is_pair ? positive(pair.list()[index]) : std::nullopt;
}

double granularity(double count) { return count / std::ceil(count); }

}  // namespace

void add_granularities(Result& result, const Facts& facts) {
  const Value& tile = result.found.details["tile"];
  if (!result.time || tile.type() != ASSAY_VALUE_MAP) return;
  Value& metrics = result.found.metrics;
  double total = 1;
  const auto add = [&](const std::string& name, double share) {
    metrics.set(name + "_granularity", share);
    total *= share;
  };

  double tiles = positive(tile["batch"]).value_or(1) * positive(tile["split_k"]).value_or(1);
  for (const size_t axis : {0U, 1U}) {
    const auto extent = side(tile["extent"], axis);
    const auto size = side(tile["size"], axis);
    if (!extent || !size) return;
    add("tile" + std::to_string(axis), granularity(*extent / *size));
    tiles *= std::ceil(*extent / *size);
  }

  const auto all_units = facts.compute_units();
  if (!all_units) return;
  const double units =
      std::min(*all_units, positive(to_value(result.found.method.threads)).value_or(*all_units));
  metrics.set("tiles_per_cu", tiles / units);
  add("cu", granularity(tiles / units));
  if (metrics.has("gflops"))
    metrics.set("gflops_per_cu", metrics["gflops"].real() / std::min(tiles, units));

  const auto threads = positive(tile["threads"]);
  const auto wave = facts.wave_size();
  const auto simds = facts.simds_per_unit();
  if (!threads || !wave || !simds) return;
  add("wave", std::min(1.0, std::floor(tiles / units + 1) * *threads / (*wave * *simds)));
  metrics.set("total_granularity", total);
}

}  // namespace assay::host
