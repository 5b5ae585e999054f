#include "host/fleet/node_status.hpp"

#include <cerrno>
#include <thread>

#include <fcntl.h>
#include <unistd.h>

#include "common/process.hpp"
#include "host/fleet/hostlist.hpp"
#include "host/fleet/roster.hpp"
#include "host/results/serial.hpp"
#include "host/run/header.hpp"
#include "host/run/heartbeat.hpp"
#include "host/run/interrupt.hpp"
#include "host/system/files.hpp"
#include "host/system/log.hpp"
#include "host/system/record.hpp"

namespace assay::host {
namespace {

constexpr std::string_view mark = "assay-node ";
constexpr std::chrono::milliseconds poll_interval{200};

void send(const NodeStatus& status) {
  try {
    print(std::string(mark) + to_json(to_value(status)) + "\n");
  } catch (const Failed& failure) {  // The run goes on with nobody listening.
    log(LogLevel::debug, failure.what());
  }
}

std::string claim_file(const std::string& fleet_folder, const std::string& node,
                       const std::string& token) {
  return fleet_folder + "/." + node + "." + token;
}

void run_and_send_status(const std::string& fleet_folder, const std::string& node,
                         const std::function<int(const std::string& folder)>& run) {
  send({node});
  listen_to_heartbeat([node](uint64_t done, uint64_t total, const std::string& obstacle) {
    send({node, done, total, {}, obstacle});
  });
  NodeStatus last{.node = node, .exit_status = 1};
  try {
    if (!exists(roster_file(fleet_folder)))
      throw Failed("it does not see " + roster_file(fleet_folder) +
                   "; --out must be on a file system that the nodes share");
    log_into(fleet_folder + "/" + node);
    last.exit_status = run(fleet_folder + "/" + node);
    last.cause = last_error();
  } catch (const Failed& failure) {
    last.cause = failure.what();
  }
  send(last);
}

}  // namespace

void log_into(const std::string& folder) {
  make_folder(folder);
  const std::string file = folder + "/log.txt";
  const Descriptor opened(open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666),
                          "cannot write " + file);
  dup2(opened.get(), STDERR_FILENO);
}

std::optional<NodeStatus> read_node_status(std::string_view line) {
  const size_t at = line.find(mark);  // A launcher may put a label before it.
  if (at == std::string_view::npos) return std::nullopt;
  try {
    auto status = from_value<NodeStatus>(from_json(line.substr(at + mark.size())));
    return is_host_name(status.node) ? std::optional(status) : std::nullopt;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

std::string claim_node_name(const std::string& fleet_folder, const std::string& token) {
  const std::string machine = is_host_name(machine_name()) ? machine_name() : "node";
  for (int number = 1;; ++number) {
    std::string name = number == 1 ? machine : machine + "." + std::to_string(number);
    const Descriptor claim(open(claim_file(fleet_folder, name, token).c_str(),
                                O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!claim.is_open() && errno == EEXIST) continue;
    return name;  // If the folder cannot be written, its run will say so.
  }
}

void drop_claim(const std::string& fleet_folder, const std::string& node,
                const std::string& token) {
  unlink(claim_file(fleet_folder, node, token).c_str());
}

void serve_as_node(const std::string& fleet_folder, const std::string& node,
                   const std::function<int(const std::string& folder)>& run) {
  const Process child([&] { run_and_send_status(fleet_folder, node, run); });
  catch_interrupts();
  for (bool is_asked = false; !child.ending(); std::this_thread::sleep_for(poll_interval)) {
    if (first_interrupt() != 0 && !std::exchange(is_asked, true)) child.ask_to_end();
  }
  if (const ProcessEnd end = child.wait(); !end.succeeded())
    send({.node = node, .exit_status = 1, .cause = "it " + end.text()});
}

}  // namespace assay::host
