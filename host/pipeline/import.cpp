#include "host/pipeline/import.hpp"

#include <assay/text.hpp>

#include "host/system/files.hpp"
#include "host/system/log.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

struct ImportedSuite {
  std::optional<std::string> suite;
  Words notes;
  ASSAY_FIELDS(suite, notes)
};

ImportedSuite convert_file(Discovery& discovery, const std::string& file) {
  std::string fault = "no importer knows its format. They read:";
  for (const ImporterOffer& importer : discovery.registry().importers) {
    try {
      return from_value<ImportedSuite>(discovery.convert(importer, absolute_path(file)));
    } catch (const Unsupported&) {
      fault += "\n  " + importer.help;
    } catch (const Error& error) {
      throw InputError(Position::of(file), error.what());
    }
  }
  throw InputError(Position::of(file), fault);
}

}  // namespace

int import_suite(Context& context, const std::string& file, const std::string& out) {
  if (!is_file(file)) throw InputError({}, "there is no regular file " + in_quotes(file));
  if (!out.empty() && exists(out))
    throw InputError({}, out + " is there already; name another file, or remove it");
  Discovery& discovery = context.discovery();
  context.end_checks();
  const ImportedSuite imported = convert_file(discovery, file);

  std::string text = "# Imported from " + printable(name_in(file)) + ".\n";
  for (const std::string& note : imported.notes) {
    log(imported.suite ? LogLevel::terse : LogLevel::error, join({file, note}, ": "));
    text += "# " + printable(note) + "\n";
  }
  if (!imported.suite) throw InputError(Position::of(file), "nothing in it can be made a suite");
  text += *imported.suite;
  if (out.empty()) {
    print(text);
  } else {
    as_input_error([&] { write_file_atomically(out, text); });
  }
  return exit_success;
}

}  // namespace assay::host
