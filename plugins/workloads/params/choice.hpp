// Reading a parameter that is one of several names as an enum.
#pragma once

#include <span>
#include <string>

#include <assay/error.hpp>

namespace assay {

/// `names` are in the order of the enum's values.
template <class Enum>
Enum choice_named(std::span<const char* const> names, const std::string& name) {
  for (size_t index = 0; index < names.size(); ++index) {
    if (name == names[index]) return static_cast<Enum>(index);
  }
  throw Unsupported("this plugin does not know the choice \"" + name + "\"");
}

}  // namespace assay
