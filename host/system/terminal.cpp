#include "host/system/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include "common/words.hpp"
#include "host/system/standard_paths.hpp"

namespace assay::host {

bool is_terminal(int descriptor) {
  return isatty(descriptor) == 1 && environment("TERM") != "dumb";
}

bool wants_colour(int descriptor) { return is_terminal(descriptor) && !environment("NO_COLOR"); }

bool wants_unicode() {
  for (const char* variable : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    if (const auto locale = environment(variable)) return matches_glob("*utf*8*", lower(*locale));
  }
  return false;
}

size_t terminal_columns(int descriptor) {
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace assay::host
