// One of cuDNN's engines with a value for each of its knobs, and the name that these give it.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace assay::cudnn {

struct Choice {
  int64_t engine = 0;
  std::map<int64_t, int64_t> knobs;  ///< By cudnnBackendKnobType_t.

  /// Such as "e23k2v1k14v3": engine 23, with knob 2 at 1 and knob 14 at 3.
  std::string name() const;

  static Choice named(const std::string& text);
};

}  // namespace assay::cudnn
