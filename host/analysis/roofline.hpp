// A result beside the most that its device could do.
#pragma once

#include <map>

#include "host/results/journal.hpp"
#include "host/results/result.hpp"

namespace assay::host {

inline constexpr const char* memory_fact = "peak_gbps";
/// As a MeasuredCeiling, its `rate` is the most bytes that the cache was seen to serve.
inline constexpr const char* cache_fact = "cache_bytes";

/// The facts that would state the ceilings of this work: "peak_gbps", "peak_gflops_f32".
Words ceiling_facts(const Work& work);

/// Whether the fact is measured even where the device states it: a datasheet's rate for matrix
/// units is only a second opinion.
bool is_always_measured(const std::string& fact);

/// The wider types' ceilings that apply where they are higher, as a kernel may widen its inputs.
Words stand_ins_for(const std::string& fact);

/// A device's last-level cache. A virtual machine states its host's, and may get less or more.
struct CacheSize {
  std::optional<uint64_t> stated_bytes;
  std::optional<uint64_t> measured_bytes;

  /// Nothing if the size is unknown.
  std::optional<bool> holds(const Work& work) const;
  /// Up to this size, enough of the tensors may stay in the cache to flatter the memory.
  uint64_t flattering_bytes() const;
};

/// The ceiling that a result measures, if it is a probe: one of memory only out of the cache.
std::optional<MeasuredCeiling> ceiling_measured_by(const Result& result, const CacheSize& cache);

class Rooflines {
 public:
  /// `run` must outlive it. The measured ceilings are the best of `measured` and of the
  /// probes among `results`, for each device and count of threads.
  Rooflines(const RunHeader& run, const std::vector<MeasuredCeiling>& measured,
            const std::vector<Result>& results);

  /// Adds the ceilings, the efficiency against the one that binds, and where each came from. A
  /// result that is above a ceiling gets no efficiency.
  void place(Result& result) const;

 private:
  struct Roof {
    double rate;
    std::string source;
    bool is_stated;
  };

  const Value& facts_of(const Result& result) const;
  void keep_if_best(const MeasuredCeiling& ceiling);
  CacheSize cache_of(const Result& result) const;
  /// The best rate under that ceiling of the verified results on this one's device and threads.
  double best_shown(const Result& result, const std::string& fact) const;
  std::optional<Roof> own_roof(const Result& result, const std::string& fact) const;
  std::optional<Roof> roof(const Result& result, const std::string& fact) const;
  /// Adds the ceiling to the result, and returns its share; nothing if the ceiling is unknown.
  std::optional<double> hold_to(Result& result, const std::string& fact) const;

  const RunHeader& run_;
  /// The results of release 0.1.0 have such shares, and what it stored must give them again.
  bool keeps_shares_above_one_;
  std::map<std::string, MeasuredCeiling> best_;
  std::map<std::string, double> shown_;
};

}  // namespace assay::host
