#include "host/cli/manual.hpp"
#include "host/system/files.hpp"
#include "host/system/version.hpp"

namespace assay::host {
namespace {

std::string roff(const std::string& text) {
  std::string escaped = "\\&";
  for (const char letter : text)
    escaped += letter == '\\' ? "\\e" : letter == '-' ? "\\-" : std::string(1, letter);
  return escaped;
}

std::string entry(const std::string& term, const std::string& value, const std::string& help) {
  return ".TP\n\\fB" + roff(term) + "\\fR \\fI" + roff(value) + "\\fR\n" + roff(help) + "\n";
}

constexpr const char* closing = R"(.SH EXIT STATUS
.TP
.B 0
Success.
.TP
.B 1
A case, a check or a comparison failed, nothing could be measured, or a report could not be written.
.TP
.B 2
The command line or an input file is wrong. Nothing was measured.
.TP
.B 3
A comparison is inconclusive: no case failed, but the data cannot tell that none has.
.TP
.B 128 + signal
Interrupted. The finished cases are kept and reported.
.SH SEE ALSO
The whole manual is in
.IR share/doc/assay/docs ,
under the prefix that assay is installed in.
)";

void write_page(const CommandHelp& command, Words path, const std::string& folder) {
  path.push_back(command.name);
  const std::string page = join(path, "-");
  std::string synopsis = command.commands.empty() ? "[OPTION...]" : "COMMAND";
  std::string body = command.commands.empty() ? "" : ".SH COMMANDS\n";
  for (const CommandHelp& each : command.commands) {
    body += entry(each.name, "", each.help + ". See " + page + "-" + each.name + "(1).");
    write_page(each, path, folder);
  }
  body += ".SH OPTIONS\n";
  for (const OptionHelp& option : command.options) {
    if (!option.name.starts_with('-')) synopsis += " " + option.name + option.value;
    body += entry(option.name, option.value, option.help);
  }
  write_file_atomically(
      folder + "/" + page + ".1",
      ".TH " + page + " 1 \"\" \"assay " + version + "\"\n.nh\n.ad l\n.SH NAME\n" + page + " \\- " +
          roff(command.help).substr(2) + "\n.SH SYNOPSIS\n\\fB" + roff(join(path, " ")) + "\\fR " +
          roff(synopsis) + "\n" + body + closing);
}

}  // namespace

void write_man_pages(const CommandHelp& program, const std::string& folder) {
  make_folder(folder);
  write_page(program, {}, folder);
}

}  // namespace assay::host
