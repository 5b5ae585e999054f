#include "host/run/rank_launch.hpp"

#include <algorithm>
#include <random>
#include <thread>

#include <fmt/core.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "host/run/heartbeat.hpp"
#include "host/run/interrupt.hpp"
#include "host/run/launcher_commands.hpp"
#include "host/suite/quantity.hpp"
#include "host/system/files.hpp"

namespace assay::host {
namespace {

/// A job may wait its turn.
constexpr Duration queue_limit = std::chrono::minutes(30);

std::string new_secret() {
  std::random_device chance;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", chance(), chance(), chance(), chance());
}

/// The usual limit of 1024 open files is too low for 128 nodes of eight GPUs.
void allow_a_socket_for_each(uint64_t ranks) {
  constexpr rlim_t for_other_files = 256;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::clamp<rlim_t>(ranks + for_other_files, files.rlim_cur, files.rlim_max);
  setrlimit(RLIMIT_NOFILE, &files);
}

/// Its first lines, without rules and blank ones.
std::string launcher_words(int printed) {
  std::string text(4096, '\0');
  text.resize(
      static_cast<size_t>(std::max<ssize_t>(pread(printed, text.data(), text.size(), 0), 0)));
  Words lines;
  for (const std::string& line : split(text, '\n')) {
    if (line.find_first_not_of("-= \r") != std::string::npos && lines.size() < 4)
      add_once(lines, trim(line));
  }
  return join(lines, " ");
}

}  // namespace

RankLaunch::RankLaunch(const Cluster& cluster, uint64_t per_node, bool is_launcher_required)
    : cluster_(cluster),
      per_node_(per_node),
      secret_(new_secret() + new_secret()),
      listener_(listen_tcp(!cluster.is_remote())),
      joined_(cluster.node_count()) {
  const bool is_launched = cluster.is_remote() || is_launcher_required;
  program_ = is_launched ? program_of(cluster.launcher) : "a rank";
  if (is_launched && !find_program(program_))
    throw Unavailable("there is no program " + program_ + " on the PATH; install or load an MPI");

  allow_a_socket_for_each(per_node * cluster.node_count());
  Words contact = cluster.is_remote() ? network_addresses() : Words{};
  contact.insert(contact.begin(), {secret_, std::to_string(listener_.port)});
  const CommandLine command{
      .arguments = is_launched ? command_for_ranks(cluster, per_node) : agent_command(),
      .descriptors = {{printed_.get(), STDOUT_FILENO}, {printed_.get(), STDERR_FILENO}},
      // Ranks end without finalising, as that waits for all and may hang. Open MPI would then spend
      // seconds on aborting the job.
      .variables = {fmt::format("{}={}", rank_contact_variable, join(contact, ",")),
                    "OMPI_MCA_orte_allowed_exit_without_sync=1"}};
  log(LogLevel::debug, "starting ranks: " + join(command.arguments, " "));
  while (processes_.size() < (is_launched ? 1 : per_node)) processes_.emplace_back(command);
}

RankLaunch::~RankLaunch() {
  const auto wait_for_all = [&](Duration limit) {
    const auto deadline = Clock::now() + limit;
    while (!std::ranges::all_of(processes_, [](const Process& each) {
      return each.ending().has_value();
    }) && Clock::now() < deadline)
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
  };
  joined_.clear();
  listener_ = {};
  if (have_all_joined_) wait_for_all(std::chrono::seconds(3));
  // A launcher that is asked to end takes its processes on the other nodes with it.
  for (const Process& each : processes_) each.ask_to_end();
  wait_for_all(std::chrono::seconds(5));
}

std::vector<RankLink> RankLaunch::await_ranks(Duration limit) {
  std::vector<RankLink> callers;
  uint64_t count = 0;
  const bool may_queue = cluster_.launcher == Launcher::slurm && !environment("SLURM_JOB_ID");
  Duration allowed = may_queue ? queue_limit : limit;
  for (auto since = Clock::now(); count < per_node_ * joined_.size();) {
    check_interrupt();
    heartbeat();
    for (const Process& each : processes_) {
      if (const auto end = each.ending()) fail(end->text());
    }
    if (Clock::now() - since > allowed) fail("timed out after " + exact_time_text(allowed));

    std::vector<pollfd> watched{{listener_.socket.get(), POLLIN, 0}};
    for (const RankLink& caller : callers) watched.push_back({caller.descriptor(), POLLIN, 0});
    poll(watched.data(), watched.size(), 50);
    if (Descriptor caller = accept_tcp(listener_); caller.is_open())
      callers.emplace_back(std::move(caller));
    for (RankLink& caller : callers) {
      if (!admit(caller)) continue;
      ++count;
      since = Clock::now();
      allowed = limit;
    }
    std::erase_if(callers, [](const RankLink& caller) { return !caller.is_open(); });
  }
  listener_ = {};
  have_all_joined_ = true;
  std::vector<RankLink> links;
  for (auto& of_node : joined_) std::ranges::move(of_node, std::back_inserter(links));
  return links;
}

/// Anybody may connect, so whoever does not start with the secret is dropped.
bool RankLaunch::admit(RankLink& caller) {
  constexpr size_t longest_hello = 1024;
  const auto message = caller.receive<FromRank>();
  if (!message && caller.unread_bytes() <= longest_hello) return false;
  RankLink link = std::exchange(caller, {});
  const auto* hello = message ? std::get_if<RankHello>(&*message) : nullptr;
  if (hello == nullptr || hello->secret != secret_.substr(0, half_of_rank_secret)) return false;
  const auto node =
      static_cast<size_t>(std::ranges::find(cluster_.nodes, hello->node) - cluster_.nodes.begin());
  if (node == joined_.size() || joined_[node].size() == per_node_)
    fail("started a rank too many on " + hello->node);
  link.send<ToRank>(RankHello{secret_.substr(half_of_rank_secret), ""});
  joined_[node].push_back(std::move(link));
  return true;
}

void RankLaunch::fail(const std::string& how) const {
  Words missing;
  for (size_t node = 0; node < cluster_.nodes.size(); ++node) {
    if (joined_[node].size() < per_node_) missing.push_back(cluster_.nodes[node]);
  }
  const std::string words = launcher_words(printed_.get());
  throw Failed(fmt::format("{} {} before {} started{}", program_, how,
                           missing.empty() ? "all ranks" : join(missing),
                           words.empty() ? "" : ": " + words));
}

}  // namespace assay::host
