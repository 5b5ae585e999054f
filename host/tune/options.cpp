#include "host/tune/options.hpp"

#include "host/suite/node_reader.hpp"

namespace assay::host {

Budget parse_budget(std::string_view text) {
  const std::string word = lower(trim(text));
  if (!word.ends_with('s') && !word.ends_with("min") && !word.ends_with('h'))
    return {.written = std::string(text), .candidates = CountParser{1, max_cases}(text)};
  return {.written = std::string(text), .time = parse_time_limit(text)};
}

}  // namespace assay::host
