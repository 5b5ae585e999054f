// What must hold for any bytes that reach one of the host's readers. libFuzzer and the property
// tests drive the same checks.
#pragma once

#include <string_view>

#include "common/words.hpp"

namespace assay::fuzz {

/// No std::exception, so that no reader's own handler takes it.
struct Violation {
  std::string what;
};

inline void require(bool holds, const std::string& property) {
  if (!holds) throw Violation{property};
}

struct Target {
  /// Returns whether the reader took the bytes. Anything that it throws is a fault.
  bool (*check)(std::string_view bytes);
  /// Sound inputs to start from.
  Words (*seeds)();
};

extern const Target suite;
extern const Target expression;
extern const Target journal;
extern const Target protocol;

}  // namespace assay::fuzz
