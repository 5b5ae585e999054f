#include "common/knobs.hpp"

#include <algorithm>

namespace assay {

Value knob_values(const Value& fallback, std::initializer_list<Value> others) {
  Value::List all{fallback};
  for (const Value& other : others) {
    if (std::find(all.begin(), all.end(), other) == all.end()) all.push_back(other);
  }
  return all;
}

}  // namespace assay
