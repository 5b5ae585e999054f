#include "host/gate/git_revision.hpp"

#include <filesystem>

#include "common/files.hpp"
#include "common/process.hpp"
#include "host/run/interrupt.hpp"
#include "host/suite/diagnostics.hpp"

namespace assay::host {
namespace {

/// With an `index`, git uses that file in the place of the repository's.
ProgramResult run_git(const std::string& folder, const Words& arguments,
                      const std::string& index = "") {
  // Hooks and `git bisect run` may set these, and they would overrule the folder.
  Words command{"env", "-u", "GIT_DIR", "-u", "GIT_WORK_TREE", "-u", "GIT_INDEX_FILE"};
  if (!index.empty()) command.push_back("GIT_INDEX_FILE=" + index);
  command.insert(command.end(), {"git", "-C", folder});
  // So that it writes nothing into the repository, runs no hook, and leaves out no file.
  for (const char* setting : {"core.splitIndex=false", "core.fsmonitor=false",
                              "core.sparseCheckout=false", "core.hooksPath=/dev/null"})
    command.insert(command.end(), {"-c", setting});
  command.insert(command.end(), arguments.begin(), arguments.end());
  ProgramResult result = run_program({.arguments = command, .group = CommandLine::Group::ours});
  check_interrupt();
  return result;
}

/// What it printed, without the last line break. `problem` starts the message if git fails.
std::string git_output(const std::string& problem, const ProgramResult& result) {
  if (!result.end.succeeded()) {
    const std::string_view cause = trim(result.err);
    throw InputError(Position::of("--against"),
                     cause.empty() ? problem : problem + "; git says: " + std::string(cause));
  }
  return result.out.substr(0, result.out.size() - (result.out.ends_with('\n') ? 1 : 0));
}

}  // namespace

GitRevision::GitRevision(const std::string& revision, const std::string& suite_folder)
    : suite_folder_(real_path(suite_folder)) {
  const std::string no_folder = "there is no folder " + in_quotes(revision);
  if (!find_program("git"))
    throw InputError(Position::of("--against"), no_folder + ", and a revision needs git");
  top_ = real_path(git_output(no_folder + ", and the suite is in no git repository",
                              run_git(suite_folder_, {"rev-parse", "--show-toplevel"})));
  const auto resolve = [&](const std::string& name) {
    return git_output(
        no_folder + ", and no such commit in " + top_,
        run_git(top_, {"rev-parse", "--quiet", "--verify", "--end-of-options", name}));
  };
  // In two steps, as a revision such as ":/text" takes no suffix.
  const std::string commit = resolve(resolve(revision) + "^{commit}");
  description_ = git_output(
      "cannot read the commit " + commit,
      run_git(top_, {"log", "-1", "--no-show-signature", "--format=%h (%s)", commit, "--"}));
  check_out(top_, commit);
  link_surroundings();
}

/// Not by `git archive`, which leaves out or changes files as .gitattributes tells it to.
void GitRevision::check_out(const std::string& repository, const std::string& commit) const {
  const std::string problem = "cannot check out " + commit + " of " + repository;
  const std::string index = folder_.path("index");
  make_folder(copy_of_path(repository));
  git_output(problem, run_git(repository, {"read-tree", commit}, index));
  const std::string prefix = "--prefix=" + copy_of_path(repository) + "/";
  git_output(problem, run_git(repository, {"checkout-index", "--all", prefix}, index));

  const std::string files = git_output(problem, run_git(repository, {"ls-tree", "-rz", commit}));
  for (const std::string& entry : split(files, '\0')) {
    constexpr std::string_view submodule = "160000 commit ";
    if (!entry.starts_with(submodule)) continue;
    const size_t tab = entry.find('\t');
    const std::string inner = path_from(repository, entry.substr(tab + 1));
    if (exists(inner + "/.git"))
      check_out(inner, entry.substr(submodule.size(), tab - submodule.size()));
  }
}

/// The copy lies as deep as the working tree, among links to all that surrounds it. So a relative
/// path that leaves the repository, such as ../../library/include, finds the same files.
void GitRevision::link_surroundings() const {
  for (std::string inner = top_; inner != "/"; inner = folder_of(inner)) {
    for (const std::string& sibling : files_in(folder_of(inner), "")) {
      std::error_code is_the_copy;
      std::filesystem::create_symlink(sibling, copy_of_path(sibling), is_the_copy);
    }
  }
}

void GitRevision::add_if_untracked(const std::string& file) const {
  const std::string path = real_path(file);
  if (!is_file(path) || exists(copy_of_path(path)) ||
      run_git(top_, {"--literal-pathspecs", "ls-files", "--error-unmatch", "--", path})
          .end.succeeded())
    return;
  make_folder(folder_of(copy_of_path(path)));
  write_file(copy_of_path(path), read_file(path));
}

}  // namespace assay::host
