// Writing an importer in C++: one function. importer.h says what it must do.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <assay/error.hpp>
#include <assay/importer.h>
#include <assay/plugin.hpp>

namespace assay {

struct Imported {
  std::optional<std::string> suite{};
  std::vector<std::string> notes{};
};

/// `Convert` throws Unsupported for a file of another format, and Invalid for a damaged one.
template <Imported (*Convert)(const std::string& path)>
void add_importer(Plugin& plugin, const char* name, const char* help) {
  const auto convert = [](void*, const char* path, const assay_sink* sink) {
    return guarded(sink, [&] {
      const Imported imported = Convert(path);
      give(sink, Value::Map{{"suite", imported.suite ? Value(*imported.suite) : Value()},
                            {"notes", Value::list_of(imported.notes)}});
    });
  };
  static const assay_importer table{sizeof table, nullptr, name, help, convert};
  plugin.add(ASSAY_IMPORTER, &table);
}

}  // namespace assay
