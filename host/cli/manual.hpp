// The command line described for man and for the shells, from its one definition.
#pragma once

#include <vector>

#include "common/words.hpp"

namespace assay::host {

struct OptionHelp {
  std::string name;   ///< "--out", or "SUITE" for an argument.
  std::string value;  ///< Such as "DIR"; empty for a switch.
  std::string help;
};

struct CommandHelp {
  std::string name;
  std::string help;
  std::vector<OptionHelp> options{};
  std::vector<CommandHelp> commands{};
};

/// A page for the program, and one for each command.
void write_man_pages(const CommandHelp& program, const std::string& folder);

/// What the last of the `words` that follow the program's name may become. None stands for any
/// file.
Words completions(const CommandHelp& program, Words words);

}  // namespace assay::host
