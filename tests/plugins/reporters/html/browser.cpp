#include "tests/plugins/reporters/html/browser.hpp"

#include <array>
#include <chrono>
#include <csignal>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/results/serial.hpp"

namespace assay::test {
namespace {

constexpr int patience_ms = 120'000;

/// Chromium reads the protocol from descriptor 3, and writes it to 4.
[[noreturn]] void become_chromium(int pipe, const std::string& profile) {
  Words command{CHROMIUM,
                "--headless",
                "--remote-debugging-pipe",
                "--user-data-dir=" + profile,
                "--no-first-run",
                "--disable-gpu",
                "--disable-quic",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--log-level=3",
                "about:blank"};
  if (geteuid() == 0) command.emplace_back("--no-sandbox");  // It does not start as root with one.
  std::vector<char*> arguments;
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);

  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setenv("XDG_CONFIG_HOME", profile.c_str(), 1);
  const int spare = fcntl(pipe, F_DUPFD_CLOEXEC, 5);
  dup2(spare, 3);
  dup2(spare, 4);
  execv(arguments[0], arguments.data());
  _exit(127);
}

}  // namespace

Browser::Browser() {
  std::array<int, 2> ends{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  pipe_ = Descriptor(ends[0], "a pipe to Chromium");
  {
    const Descriptor theirs(ends[1], "a pipe to Chromium");
    id_ = fork();
    if (id_ < 0) fail_system("cannot fork");
    if (id_ == 0) become_chromium(theirs.get(), profile_.path());
  }
  const Value tab = call("Target.createTarget", Value::Map{{"url", "about:blank"}})["targetId"];
  session_ =
      call("Target.attachToTarget", Value::Map{{"targetId", tab}, {"flatten", true}})["sessionId"];
  for (const char* domain : {"Page.enable", "Runtime.enable", "Log.enable", "Network.enable"}) {
    call(domain);
  }
  reset();
}

void Browser::reset() {
  set_width(1280);
  set_dark(false);
  errors.clear();
  requests.clear();
}

/// Chromium ends by itself when the pipe does, and only then removes its temporary files.
Browser::~Browser() {
  shutdown(pipe_.get(), SHUT_RDWR);
  for (int waited_ms = 0; waited_ms < 20'000; waited_ms += 10) {
    if (waitpid(id_, nullptr, WNOHANG) != 0) return;
    usleep(10'000);
  }
  kill(-id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

Value Browser::receive() {
  size_t end = 0;
  while ((end = unread_.find('\0')) == std::string::npos) {
    pollfd wanted{pipe_.get(), POLLIN, 0};
    if (poll(&wanted, 1, patience_ms) == 0) throw std::runtime_error("Chromium does not answer");
    std::array<char, 65536> block{};
    const ssize_t length = read(pipe_.get(), block.data(), block.size());
    if (length <= 0) throw std::runtime_error("Chromium has ended");
    unread_.append(block.data(), static_cast<size_t>(length));
  }
  Value message = host::from_json(unread_.substr(0, end));
  unread_.erase(0, end + 1);

  const Value& method = message["method"];
  if (method == "Page.loadEventFired") {
    is_loaded_ = true;
  } else if (method == "Network.requestWillBeSent") {
    requests.push_back(message["params"]["request"]["url"].text());
  } else if (method == "Runtime.exceptionThrown" || method == "Runtime.consoleAPICalled" ||
             method == "Log.entryAdded") {
    errors.push_back(host::to_json(message["params"]));
  }
  return message;
}

Value Browser::call(const char* method, const Value& params) {
  Value request = Value::Map{{"id", ++calls_}, {"method", method}, {"params", params}};
  if (!session_.is_null()) request.set("sessionId", session_);
  write_all(pipe_.get(), host::to_json(request) + '\0', "the pipe to Chromium");
  Value reply;
  while (reply["id"] != calls_) reply = receive();
  if (reply.has("error")) throw std::runtime_error(method + (": " + host::to_json(reply["error"])));
  return reply["result"];
}

void Browser::open(const std::string& path) {
  is_loaded_ = false;
  call("Page.navigate", Value::Map{{"url", "file://" + path}});
  while (!is_loaded_) receive();
  if (!errors.empty()) throw std::runtime_error(join(errors));
  evaluate("null");
}

void Browser::go(int steps) {
  const Value history = call("Page.getNavigationHistory");
  const auto entry = [&](int offset) {
    const int index = static_cast<int>(history["currentIndex"].count()) + offset;
    return history["entries"].list().at(static_cast<size_t>(index));
  };
  const auto file = [&](int offset) {
    const std::string address = entry(offset)["url"].text();
    return address.substr(0, address.find('#'));
  };
  is_loaded_ = file(steps) == file(0);
  call("Page.navigateToHistoryEntry", Value::Map{{"entryId", entry(steps)["id"]}});
  while (!is_loaded_) receive();
  wait_until("location.href === " + host::to_json(entry(steps)["url"]));
}

std::string Browser::print() {
  evaluate("null");
  return call("Page.printToPDF")["data"].text();
}

void Browser::wait_until(const std::string& expression) {
  const auto deadline = host::Clock::now() + std::chrono::milliseconds(patience_ms);
  while (evaluate(expression) != true) {
    if (host::Clock::now() > deadline) throw std::runtime_error("it is never true: " + expression);
  }
}

Value Browser::evaluate(const std::string& expression) {
  const std::string script = R"((async () => {
    const $ = (selector) => document.querySelector(selector);
    const $$ = (selector) => [...document.querySelectorAll(selector)];
    // A change of scheme or size reaches the page's listeners a frame after its styles.
    for (let frame = 0; frame < 3 || $('main').ariaBusy === 'true'; frame += 1) {
      await new Promise(requestAnimationFrame);
    }
    return ()" + expression + "); })()";
  const Value reply =
      call("Runtime.evaluate",
           Value::Map{{"expression", script}, {"awaitPromise", true}, {"returnByValue", true}});
  if (reply.has("exceptionDetails")) {
    throw std::runtime_error(expression + ": " + host::to_json(reply["result"]));
  }
  return reply["result"]["value"];
}

void Browser::click(const std::string& selector) {
  const std::string element = "$(" + host::to_json(selector) + ")";
  evaluate(element + ".scrollIntoView({block: 'center', inline: 'center'})");
  const Value box = evaluate(element + ".getBoundingClientRect().toJSON()");
  click_at(box["x"].real() + box["width"].real() / 2, box["y"].real() + box["height"].real() / 2);
}

void Browser::click_at(const Value& x, const Value& y) {
  for (const char* step : {"mousePressed", "mouseReleased"}) {
    call("Input.dispatchMouseEvent",
         Value::Map{{"type", step}, {"x", x}, {"y", y}, {"button", "left"}, {"clickCount", 1}});
  }
}

void Browser::press(const std::string& key) {
  const Value codes =
      Value::Map{{"Tab", 9}, {"Enter", 13}, {"Escape", 27}, {"ArrowRight", 39}, {"ArrowDown", 40}};
  for (const char* step : {"keyDown", "keyUp"}) {
    call("Input.dispatchKeyEvent", Value::Map{{"type", step},
                                              {"key", key},
                                              {"windowsVirtualKeyCode", codes[key]},
                                              {"text", key == "Enter" ? "\r" : ""}});
  }
}

void Browser::type(const std::string& text) {
  call("Input.insertText", Value::Map{{"text", text}});
}

void Browser::set_dark(bool is_dark) {
  const Value scheme =
      Value::Map{{"name", "prefers-color-scheme"}, {"value", is_dark ? "dark" : "light"}};
  call("Emulation.setEmulatedMedia", Value::Map{{"features", Value::List(1, scheme)}});
}

void Browser::set_width(int pixels) {
  call("Emulation.setDeviceMetricsOverride",
       Value::Map{{"width", pixels}, {"height", 900}, {"deviceScaleFactor", 1}, {"mobile", false}});
}

}  // namespace assay::test
