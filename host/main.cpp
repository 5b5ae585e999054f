#include "host/cli/command_line.hpp"

int main(int count, char** arguments) {
  return assay::host::run_command_line({arguments, arguments + count});
}
