#include "search_cache.hpp"

#include <assay/host.hpp>

#include "common/text.hpp"

namespace assay::cuda {

Words cached_search(const std::string& library, const Job& job,
                    const std::function<Words()>& search) {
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
