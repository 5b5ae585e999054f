#include "host/analysis/roofline.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "common/rates.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

constexpr const char* f32_fact = "peak_gflops_f32";

/// A probe that is below this share of the datasheet has not reached the fastest units.
constexpr double least_share_of_stated = 0.8;

/// Whether a rate is further above a measured ceiling than a probe's noise explains.
constexpr bool discredits(double rate, double ceiling) { return rate > 1.15 * ceiling; }

constexpr std::string_view arithmetic_prefix = "peak_gflops_";

std::string arithmetic_fact(const Work& work) {
  return std::string(arithmetic_prefix) + work.arithmetic;
}

std::string type_of_fact(const std::string& fact) {
  return fact.starts_with(arithmetic_prefix) ? fact.substr(arithmetic_prefix.size()) : "";
}

std::string key_of(const std::string& device, std::optional<uint64_t> threads,
                   const std::string& fact) {
  return device + "/" + std::to_string(threads.value_or(0)) + "/" + fact;
}

std::string key_of(const Result& result, const std::string& fact) {
  return key_of(result.about.device_id(), result.found.method.threads, fact);
}

bool is_verified(const Result& result) {
  return result.time && result.found.work && !result.found.validation.rms_tolerance &&
         result.found.validation.verdict == CheckVerdict::passed;
}

std::string metric_for(const std::string& fact) { return fact == memory_fact ? "gbps" : "gflops"; }

/// The rate that a result shows to be possible under that ceiling: 0 for one of memory, if the
/// cache may have served it.
double rate_shown(const Result& result, const std::string& fact, const CacheSize& cache) {
  if (fact == memory_fact && result.found.work->tensor_bytes <= cache.flattering_bytes()) return 0;
  return result.found.metrics[metric_for(fact)].otherwise(0).real();
}

std::string explain_excess(const std::string& ceiling, bool is_stated) {
  if (is_stated) {
    return "the device's limit of " + ceiling + "; the timer may be missing some of its work";
  }
  return "the ceiling of " + ceiling +
         ", so that ceiling is not used; it was measured on a busy machine, or on other units than "
         "this solution uses";
}

}  // namespace

Words ceiling_facts(const Work& work) {
  Words facts;
  if (work.measures == Ceiling::apart) return facts;
  if (work.flops > 0) facts.push_back(arithmetic_fact(work));
  if (work.bytes_moved() > 0) facts.emplace_back(memory_fact);
  return facts;
}

bool is_always_measured(const std::string& fact) { return fact != memory_fact && fact != f32_fact; }

Words stand_ins_for(const std::string& fact) {
  const std::string type = type_of_fact(fact);
  Words types;
  if (type == "f4e2m1") types = {"f8e4m3"};
  if (type == "i4") types = {"i8"};
  if (contains({"i8", "i4", "f8e4m3", "f8e5m2", "f4e2m1"}, type)) types.emplace_back("bf16");
  if (!types.empty() || type.ends_with("f16") || type == "tf32") types.emplace_back("f32");
  for (std::string& each : types) each.insert(0, arithmetic_prefix);
  return types;
}

std::optional<bool> CacheSize::holds(const Work& work) const {
  const auto bytes = measured_bytes ? measured_bytes : stated_bytes;
  return bytes ? std::optional(work.tensor_bytes <= *bytes) : std::nullopt;
}

uint64_t CacheSize::flattering_bytes() const {
  if (!stated_bytes) return (128 << 20) - 1;
  if (!measured_bytes) return 3 * *stated_bytes;
  // Neighbours may have held much of a shared cache while it was measured.
  const uint64_t shared = std::max<uint64_t>(8 * *measured_bytes, 96 << 20);
  return std::max(std::min(3 * *stated_bytes, shared), 2 * *measured_bytes);
}

std::optional<MeasuredCeiling> ceiling_measured_by(const Result& result, const CacheSize& cache) {
  if (!is_verified(result)) return std::nullopt;
  const Work& work = *result.found.work;
  const bool is_memory =
      work.measures == Ceiling::memory && work.tensor_bytes > cache.flattering_bytes();
  if (!is_memory && work.measures != Ceiling::arithmetic) return std::nullopt;
  const Value& rate = result.found.metrics[is_memory ? "gbps" : "gflops"];
  if (rate.is_null()) return std::nullopt;
  return MeasuredCeiling{result.about.device_id(), result.found.method.threads,
                         is_memory ? memory_fact : arithmetic_fact(work), rate.real(),
                         "measured by " + result.about.id + " at " + result.found.started};
}

Rooflines::Rooflines(const RunHeader& run, const std::vector<MeasuredCeiling>& measured,
                     const std::vector<Result>& results)
    : run_(run), keeps_shares_above_one_(!run.roofline_version) {
  for (const MeasuredCeiling& ceiling : measured) keep_if_best(ceiling);
  for (const Result& result : results) {
    if (!is_verified(result)) continue;
    const CacheSize cache = cache_of(result);
    if (const auto ceiling = ceiling_measured_by(result, cache)) keep_if_best(*ceiling);
    for (const std::string& fact : ceiling_facts(*result.found.work)) {
      double& best = shown_[key_of(result, fact)];
      best = std::max(best, rate_shown(result, fact, cache));
    }
  }
}

void Rooflines::keep_if_best(const MeasuredCeiling& ceiling) {
  const std::string key = key_of(ceiling.device, ceiling.threads, ceiling.fact);
  MeasuredCeiling& best = best_.emplace(key, ceiling).first->second;
  if (ceiling.rate > best.rate) best = ceiling;
}

const Value& Rooflines::facts_of(const Result& result) const {
  return run_.facts_of(result.about.device_id());
}

CacheSize Rooflines::cache_of(const Result& result) const {
  CacheSize cache{Facts(facts_of(result)).cache_bytes(), {}};
  if (const auto measured = best_.find(key_of(result, cache_fact)); measured != best_.end())
    cache.measured_bytes = static_cast<uint64_t>(std::clamp(measured->second.rate, 0.0, 0x1p53));
  return cache;
}

double Rooflines::best_shown(const Result& result, const std::string& fact) const {
  const auto found = shown_.find(key_of(result, fact));
  return found != shown_.end() ? found->second : 0;
}

std::optional<Rooflines::Roof> Rooflines::own_roof(const Result& result,
                                                   const std::string& fact) const {
  std::optional<Roof> measured;
  if (const auto found = best_.find(key_of(result, fact));
      found != best_.end() && found->second.rate > 0)
    measured = Roof{found->second.rate, found->second.source, false};
  const auto stated = Facts(facts_of(result)).positive(fact);
  if (!stated) return measured;

  const bool prefers_measured =
      measured && is_always_measured(fact) && measured->rate >= least_share_of_stated * *stated &&
      (measured->rate >= *stated || measured->rate >= best_shown(result, fact));
  if (!prefers_measured) return Roof{*stated, "stated by the backend", true};
  measured->source += "; the backend states " + metric_text(*stated, metric_for(fact));
  return measured;
}

std::optional<Rooflines::Roof> Rooflines::roof(const Result& result,
                                               const std::string& fact) const {
  auto best = own_roof(result, fact);
  const std::string narrow = fact.ends_with("f16") ? "16 bits" : type_of_fact(fact);
  for (const std::string& stand_in : stand_ins_for(fact)) {
    const auto wider = own_roof(result, stand_in);
    if (!wider || (best && best->rate >= wider->rate)) continue;
    best = Roof{wider->rate,
                fmt::format("{}'s, as no faster unit is known for {}: {}", type_of_fact(stand_in),
                            narrow, wider->source),
                false};
  }
  return best;
}

std::optional<double> Rooflines::hold_to(Result& result, const std::string& fact) const {
  const auto ceiling = roof(result, fact);
  if (!ceiling) return std::nullopt;
  const std::string rate = metric_for(fact);
  const double shown = rate_shown(result, fact, cache_of(result));
  if (ceiling->is_stated ? shown > ceiling->rate : discredits(shown, ceiling->rate)) {
    result.found.warnings.push_back(
        "its " + rate + " is above " +
        explain_excess(metric_text(ceiling->rate, rate), ceiling->is_stated));
  }
  Value& metrics = result.found.metrics;
  if (!metrics[rate].is_number()) return std::nullopt;
  const double share = metrics[rate].real() / ceiling->rate;
  Roofline& roofline = result.roofline.value();
  if (!keeps_shares_above_one_) {
    if (share > 1) roofline.above_ceiling = true;
    // The ceiling is wrong, so the shares of slower results would be too high as well.
    if (!ceiling->is_stated && discredits(best_shown(result, fact), ceiling->rate))
      return std::nullopt;
  }
  metrics.set("peak_" + rate, ceiling->rate);
  (fact == memory_fact ? roofline.peak_gbps_source : roofline.peak_gflops_source) = ceiling->source;
  return share;
}

void Rooflines::place(Result& result) const {
  if (!result.time || !result.found.work) return;
  const Work& work = *result.found.work;
  const Value& facts = facts_of(result);
  Value& metrics = result.found.metrics;
  if (facts.has("compute_units")) metrics.set("compute_units", facts["compute_units"]);
  const Words wanted = ceiling_facts(work);
  if (wanted.empty()) return;
  if (work.bytes_moved() > 0) {
    metrics.set("arithmetic_intensity", static_cast<double>(work.flops) / work.bytes_moved());
  }
  Roofline& roofline = result.roofline.emplace(Roofline{cache_of(result).holds(work)});

  // The ceiling that the result is nearest to is the one that binds.
  bool all_known = true;
  double efficiency = 0;
  std::optional<Ceiling> bound;
  for (const std::string& fact : wanted) {
    const auto share = hold_to(result, fact);
    all_known = all_known && share;
    if (share.value_or(0) <= efficiency) continue;
    efficiency = *share;
    bound = fact == memory_fact ? Ceiling::memory : Ceiling::arithmetic;
  }
  if (all_known) roofline.bound = bound;
  if (all_known && (efficiency <= 1 || keeps_shares_above_one_))
    metrics.set("efficiency", efficiency);
}

}  // namespace assay::host
