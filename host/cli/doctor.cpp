#include "host/doctor/doctor.hpp"

#include "host/cli/commands.hpp"

namespace assay::host {

void add_doctor(Command& program) {
  static bool is_json = false;
  program
      .add("doctor", "Say what is installed or missing, and what would spoil a measurement",
           [](Context& context) { return run_doctor(context, is_json); })
      .add_table_format(is_json);
}

}  // namespace assay::host
