// The sum of several problems' times on one device, such as a model's operators for one token.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/system/record.hpp"

namespace assay::host {

/// The plan sets the first three, and the analysis the rest.
struct TotalPart {
  std::string name;
  uint64_t times = 1;
  std::optional<std::string> id{};  ///< Its contest. None if the run left it out.

  std::optional<std::string> winner{};  ///< The id of the case whose time counts.
  std::optional<std::string> solution{};
  std::optional<double> time_ns{};  ///< `times` that case's median.
  std::optional<double> share{};
  std::optional<std::string> missing{};  ///< Why it has no time.

  ASSAY_FIELDS(name, times, id, winner, solution, time_ns, share, missing)
};

/// It has times and rates only if every part has a time.
struct Total {
  std::string name;
  std::string device;
  std::optional<uint64_t> threads{};  ///< If the suite sets them.
  std::string unit{};
  std::optional<uint64_t> items{};  ///< None if it rests on a fact that the device lacks.
  std::vector<TotalPart> parts{};

  std::optional<double> time_ns{};
  std::optional<double> time_low_ns{};
  std::optional<double> time_high_ns{};
  std::optional<double> items_per_s{};
  std::optional<double> items_per_s_low{};
  std::optional<double> items_per_s_high{};
  std::optional<bool> verified{};

  ASSAY_FIELDS(name, device, threads, unit, items, time_ns, time_low_ns, time_high_ns, items_per_s,
               items_per_s_low, items_per_s_high, verified, parts)
};

}  // namespace assay::host
