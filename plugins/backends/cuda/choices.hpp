// Keeping what a search through a vendor's algorithms found. The host asks for a solution's knobs
// before each candidate, and a search may take seconds.
#pragma once

#include <assay/host.hpp>
#include <assay/job.hpp>
#include <assay/text.hpp>

#include "common/words.hpp"

namespace assay::cuda {

/// The names that `search` returns, from the disk if it has run for this library, device, problem
/// and limit before.
template <class Search>
Words remembered_choices(const std::string& library, const Job& job, const Search& search) {
  std::string key = "choices of " + library + (job.is_exhaustive() ? ", all" : ", usual") +
                    ", within " + std::to_string(job.max_workspace_bytes());
  const auto add = [&](const std::string& name, const Value& value) {
    key += "\n" + name + "=";
    if (value.is_text()) key += value.text();
    if (value.is_number()) key += number_text(value.real());
    if (value == true) key += "true";
  };
  for (const char* fact : {"name", "driver", "compute_units"}) add(fact, job.facts()[fact]);
  for (const auto& [name, value] : job.params().map()) add(name, value);
  return split(cached(key, [&] { return join(search(), " "); }), ' ');
}

}  // namespace assay::cuda
