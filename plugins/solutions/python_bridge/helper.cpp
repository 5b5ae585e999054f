#include "helper.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <assay/error.hpp>

#include "common/files.hpp"
#include "common/json.hpp"
#include "interpreter.hpp"
#include "reply.hpp"

namespace assay::python {
namespace {

// As in helper.py.
constexpr int helper_channel = 3;
constexpr int helper_memory = 4;

}  // namespace

Helper& Helper::get() {
  static auto* helper = new Helper;  // Never destroyed: a child that exits must not kill it.
  return *helper;
}

Helper::Helper() {
  auto ends = make_socket_pair();
  channel_ = std::move(ends.first);
  const int far_end = ends.second.get();
  if (has_interpreter()) {
    const ForkGuard guard;
    process_.emplace([&] {
      ForkGuard::in_child();
      channel_ = {};
      dup2(far_end, helper_channel);
      dup2(memory_.get(), helper_memory);
      call_python(".helper:serve");
    });
    return;
  }
  Words command = worker_command();
  if (!find_program(command.front())) {
    throw Unavailable(fmt::format("there is no {}; install Python, or name one in ASSAY_PYTHON",
                                  command.front()));
  }
  command.emplace_back("helper");
  process_.emplace(
      CommandLine{.arguments = command,
                  .descriptors = {{far_end, helper_channel}, {memory_.get(), helper_memory}},
                  .group = CommandLine::Group::ours});
}

Value Helper::ask(const char* function, const Value& arguments) {
  const std::string request = fmt::format("{} {}\n", function, json_text(arguments));
  std::string reply;
  try {
    if (send(channel_.get(), request.data(), request.size(), MSG_NOSIGNAL) > 0) {
      while (!reply.ends_with('\n') && read_some(channel_.get(), reply, "Python") > 0) {
      }
    }
  } catch (const Failed&) {
    reply.clear();  // It ended with the request unread.
  }
  if (reply.ends_with('\n')) return read_reply(reply);
  throw Failed(fmt::format("the worker's helper, {}, {}", worker_command().front(),
                           process_->wait().text()));
}

std::span<std::byte> Helper::share(uint64_t bytes) {
  if (bytes > mapped_.size()) {
    if (!mapped_.empty()) munmap(mapped_.data(), mapped_.size());
    mapped_ = {};
    void* start = MAP_FAILED;
    if (ftruncate(memory_.get(), static_cast<off_t>(bytes)) == 0)
      start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, memory_.get(), 0);
    if (start == MAP_FAILED) fail_system("cannot share the tensors with Python");
    mapped_ = {static_cast<std::byte*>(start), bytes};
  }
  return mapped_.first(bytes);
}

Value ask_any_python(const char* function, const Value& arguments) {
  return has_interpreter() ? call_python(function, arguments).value
                           : Helper::get().ask(function, arguments);
}

}  // namespace assay::python
