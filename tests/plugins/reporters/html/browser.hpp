// A headless Chromium with one tab, driven by the DevTools protocol over a pipe: it opens no port.
#pragma once

#include <string>

#include "tests/support/program.hpp"

namespace assay::test {

class Browser {
 public:
  Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  /// Forgets the errors and the requests, and becomes a desktop's window in the light scheme.
  void reset();
  /// Opens the file, and waits until the page says that it is no longer busy.
  void open(const std::string& path);
  /// As the Back button does for -1, and Forward for 1.
  void go(int steps);
  /// The page as a PDF on Letter paper, in base64.
  std::string print();
  /// An expression's value, once the page is not busy. `$` gives the first element that a selector
  /// matches, and `$$` a list of all. Throws what the expression throws.
  Value evaluate(const std::string& expression);
  /// Throws if the expression does not become true.
  void wait_until(const std::string& expression);
  /// With the mouse, in the middle of the first element that the selector matches.
  void click(const std::string& selector);
  void click_at(const Value& x, const Value& y);
  /// "Enter", "Escape", "Tab", "ArrowRight" or "ArrowDown".
  void press(const std::string& key);
  void type(const std::string& text);
  void set_dark(bool is_dark);
  void set_width(int pixels);

  Words errors;    ///< Exceptions, refusals by the page's policy, and all that it logged.
  Words requests;  ///< The address of each, the page's own too.

 private:
  Value call(const char* method, const Value& params = Value::Map{});
  Value receive();

  Scratch profile_;
  Descriptor pipe_;
  std::string unread_;
  Value session_;
  int64_t calls_ = 0;
  bool is_loaded_ = false;
  int id_ = 0;
};

}  // namespace assay::test
