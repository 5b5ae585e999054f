#include "host/fleet/piped_process.hpp"

#include <poll.h>
#include <unistd.h>

#include "host/run/interrupt.hpp"
#include "host/system/clock.hpp"

namespace assay::host {
namespace {

bool is_readable(int descriptor, int wait_ms) {
  pollfd watched{descriptor, POLLIN, 0};
  return poll(&watched, 1, wait_ms) > 0;
}

}  // namespace

PipedProcess::PipedProcess(const Words& command) {
  Pipe pipe = make_pipe();
  const int writer = pipe.writer.get();
  process_.emplace(CommandLine{command, {{writer, STDOUT_FILENO}, {writer, STDERR_FILENO}}});
  output_ = std::move(pipe.reader);
}

Words PipedProcess::take_lines() {
  constexpr size_t most_bytes = 1 << 20;
  while (pending_.size() < most_bytes && is_readable(output_.get(), 0)) {
    if (read_some(output_.get(), pending_, "cannot read a launcher's output") == 0) output_ = {};
  }
  const bool takes_all = output_.get() < 0 || (pending_.size() >= most_bytes &&
                                               pending_.find('\n') == std::string::npos);
  const size_t end = takes_all ? pending_.size() : pending_.rfind('\n') + 1;
  Words lines = split(std::string_view(pending_).substr(0, end), '\n');
  pending_.erase(0, end);
  return lines;
}

CapturedOutput capture_output(const Words& command) {
  PipedProcess child(command);
  CapturedOutput output;
  const auto deadline = Clock::now() + std::chrono::minutes(1);
  for (std::optional<ProcessEnd> ending; !ending && Clock::now() < deadline;) {
    check_interrupt();
    is_readable(child.descriptor(), 20);
    ending = child.process().ending();
    for (std::string& line : child.take_lines()) output.lines.push_back(std::move(line));
    output.succeeded = ending && ending->succeeded();
  }
  return output;
}

std::string shell_text(const Words& command) {
  Words words;
  for (const std::string& word : command) {
    if (!word.empty() &&
        lower(word).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-+=:,./%@") ==
            std::string::npos) {
      words.push_back(word);
    } else {
      words.push_back("'" + join(split(word + "'", '\''), "'\\''") + "'");
    }
  }
  return join(words, " ");
}

}  // namespace assay::host
