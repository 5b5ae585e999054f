#include "host/monitor/screen.hpp"

#include <clocale>
#include <csignal>

#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include "host/system/platform.hpp"
#include "host/system/terminal.hpp"

#define NCURSES_NOMACROS
#include <curses.h>

namespace assay::host {
namespace {

std::string capability(const char* name) {
  const char* text = tigetstr(name);
  return text != nullptr && reinterpret_cast<intptr_t>(text) != -1 ? text : "";
}

/// A process cannot clean up after SIGKILL or a crash, so a child waits for its liveness pipe to
/// break.
[[noreturn]] void restore_terminal_at_exit(int liveness_pipe, const termios& before,
                                           const termios& ours, const std::string& reset) {
  for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGTTOU, SIGTSTP, SIGWINCH})
    std::signal(signal, SIG_IGN);
  dup2(liveness_pipe, STDERR_FILENO);
  // Or it would hold the workers' liveness pipes, and its own.
  close_descriptors_from(STDERR_FILENO + 1);
  char byte = 0;
  while (read(STDERR_FILENO, &byte, 1) < 0 && errno == EINTR) {
  }
  termios now{};
  // A shell that has the terminal back may have set modes of its own already.
  if (tcgetattr(STDIN_FILENO, &now) == 0 && now.c_lflag == ours.c_lflag &&
      now.c_iflag == ours.c_iflag && now.c_oflag == ours.c_oflag) {
    tcsetattr(STDIN_FILENO, TCSANOW, &before);
  }
  _exit(write(STDOUT_FILENO, reset.data(), reset.size()) < 0 ? 1 : 0);
}

attr_t attributes_of(TextStyle style) {
  if (style == TextStyle::strong) return A_BOLD;
  if (style == TextStyle::faint) return A_DIM;
  return static_cast<attr_t>(COLOR_PAIR(style == TextStyle::plain ? 0 : static_cast<int>(style)));
}

void choose_colours() {
  if (!wants_colour(STDOUT_FILENO) || start_color() == ERR) return;
  const short background = use_default_colors() == OK ? -1 : COLOR_BLACK;
  for (const auto& [style, colour] : {std::pair{TextStyle::good, COLOR_GREEN},
                                      {TextStyle::warning, COLOR_YELLOW},
                                      {TextStyle::fault, COLOR_RED},
                                      {TextStyle::graph, COLOR_CYAN}}) {
    init_pair(static_cast<short>(style), static_cast<short>(colour), background);
  }
}

bool is_unicode_terminal = false;

}  // namespace

Screen::Screen() {
  termios before{};
  tcgetattr(STDIN_FILENO, &before);
  is_unicode_terminal = wants_unicode() && (std::setlocale(LC_CTYPE, "") != nullptr ||
                                            std::setlocale(LC_CTYPE, "C.UTF-8") != nullptr);
  Pipe liveness_pipe = make_pipe();
  if (newterm(nullptr, stdout, stdin) == nullptr && newterm("xterm", stdout, stdin) == nullptr) {
    throw Failed("this terminal is unknown; set TERM, or install ncurses-base");
  }
  cbreak();
  noecho();
  nodelay(stdscr, true);
  keypad(stdscr, true);
  set_escdelay(25);
  curs_set(0);
  choose_colours();

  termios ours{};
  tcgetattr(STDIN_FILENO, &ours);
  const std::string reset =
      capability("rmkx") + capability("cnorm") + "\033[0m" + capability("rmcup");
  restorer_.emplace(
      [&] { restore_terminal_at_exit(liveness_pipe.reader.get(), before, ours, reset); },
      /*outlives_us=*/true);
  liveness_pipe_ = std::move(liveness_pipe.writer);
}

Screen::~Screen() { endwin(); }

Canvas Screen::canvas() {
  return {static_cast<size_t>(COLS), static_cast<size_t>(LINES), is_unicode_terminal};
}

void Screen::show(const std::vector<Line>& lines) {
  werase(stdscr);
  int row = 0;
  for (const Line& line : lines) {
    wmove(stdscr, row++, 0);
    for (const TextSpan& span : line) {
      wattrset(stdscr, static_cast<int>(attributes_of(span.style)));
      waddstr(stdscr, span.text.c_str());
    }
  }
  wrefresh(stdscr);
}

std::optional<int> Screen::next_key() {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (poll(&input, 1, 0) > 0 && (input.revents & (POLLHUP | POLLERR)) != 0) return key_hang_up;
  switch (const int key = wgetch(stdscr)) {
    case ERR: return std::nullopt;
    case KEY_UP: return key_up;
    case KEY_DOWN: return key_down;
    case KEY_LEFT: return key_left;
    case KEY_RIGHT: return key_right;
    case KEY_BACKSPACE:
    case '\b':
    case 0x7f: return key_erase;
    case KEY_ENTER:
    case '\r': return '\n';
    default: return key < key_up ? key : key_resize;
  }
}

}  // namespace assay::host
