// What every command has, whatever its own options.
#pragma once

#include <optional>

#include "host/pipeline/exit_status.hpp"
#include "host/report/request.hpp"
#include "host/run/discovery.hpp"

namespace assay::host {

/// A command first gathers every fault of its input in `diagnostics`, then calls `end_checks`, and
/// only then measures or writes anything.
class Context {
 public:
  Words command;         ///< As it was typed.
  Words plugin_folders;  ///< Those of --plugin-path.
  Diagnostics diagnostics;

  /// The plugins are found on the first call.
  Discovery& discovery();
  /// The default report, if there are no `formats`.
  std::vector<ReportRequest> reports(std::vector<LocatedText> formats, const char* kind);
  /// Logs the warnings and the plugins that were refused. Throws InputError if there are errors.
  void end_checks();

 private:
  std::optional<Discovery> discovery_;
};

/// For a step before measuring whose failure the user can mend, such as a folder that is taken.
template <class Step>
auto as_input_error(const Step& step) {
  try {
    return step();
  } catch (const Failed& failure) {
    throw InputError({}, failure.what());
  }
}

}  // namespace assay::host
