// The cache works like ccache's direct mode. An entry lists the files that the compiler and the
// linker say they read, and is stale once one has changed or a search would find another first.
// Its key has the contents of the user's files, among them those that compilers leave out of their
// list: what __has_include asks for, and what a flag names.
#include "build.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <sys/stat.h>

#include <assay/host.hpp>

#include "build_report.hpp"
#include "common/file_cache.hpp"
#include "common/files.hpp"
#include "common/hash.hpp"
#include "common/temporary_folder.hpp"
#include "include_scan.hpp"
#include "source_text.hpp"
#include "toolchain.hpp"
#include "trampoline.hpp"

namespace assay::native {
namespace {

/// The prerequisites in a rule for make.
Words files_in_rule(std::string_view rule) {
  Words files(1);
  rule.remove_prefix(std::min(rule.find(": "), rule.size()));
  for (size_t at = 1; at < rule.size(); ++at) {
    const std::string_view pair = rule.substr(at, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      files.back() += rule[++at];
    } else if (pair == "\\\n" || rule[at] == ' ' || rule[at] == '\n') {
      files.emplace_back();
    } else {
      files.back() += rule[at];
    }
  }
  return files;
}

/// Linkers write "path", "path(member)", "(path)member" or "-lname (path)".
Words files_in_trace(const std::string& trace) {
  Words files;
  for (const std::string& line : split(trace, '\n')) {
    const size_t open = line.rfind('(');
    files.push_back(line);
    if (open == std::string::npos) continue;
    files.push_back(line.substr(0, open));
    files.push_back(line.substr(open + 1, line.rfind(')') - open - 1));
  }
  return files;
}

std::pair<time_t, long> changed_at(const std::string& file) {
  struct stat status {};
  stat(file.c_str(), &status);
  return {status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

/// Of the compile cache. The library is a file of its own there, so that profilers can read it.
struct CacheEntry {
  std::string library_hash;
  std::string compiler;
  std::string inputs_hash;
  Words headers;
  Words libraries;
};

CacheEntry load_entry(const std::string& key) {
  Words parts;
  const auto keep = [](void* to, const void* found, uint64_t bytes) noexcept {
    *static_cast<Words*>(to) = split({static_cast<const char*>(found), bytes}, '\0');
  };
  if (const auto* cache = detail::service<assay_compile_cache>(ASSAY_COMPILE_CACHE))
    cache->load(key.c_str(), keep, &parts);
  parts.resize(5);
  return {parts[0], parts[1], parts[2], split(parts[3], '\n'), split(parts[4], '\n')};
}

void store_entry(const std::string& key, const CacheEntry& entry) {
  const std::string data = join({entry.library_hash, entry.compiler, entry.inputs_hash,
                                 join(entry.headers, "\n"), join(entry.libraries, "\n")},
                                {"\0", 1});
  if (const auto* cache = detail::service<assay_compile_cache>(ASSAY_COMPILE_CACHE))
    cache->store(key.c_str(), data.data(), data.size());
}

class Build {
 public:
  Build(const UserCode& code, std::span<const Call> calls) : code_(code), calls_(calls) {}

  BuiltLibrary run() const {
    if (code_.is_reported) return compile();
    const CacheEntry entry = load_entry(key_);
    if (scan_.has_unlisted_input || entry.inputs_hash != hash_inputs(entry)) return compile();
    const std::string path = cached_file(entry, nullptr);
    const std::string bytes = try_read_file(path).value_or("");
    if (hash_text(bytes) != entry.library_hash) return compile();
    return {entry.compiler, bytes, path};
  }

 private:
  BuiltLibrary compile() const {
    const TemporaryFolder folder;
    const BuildFiles files{
        .unit = folder.write("unit" + code_.file.substr(code_.file.rfind('.')), unit_),
        .exports = folder.write("exports.map", "{ global: assay_call_*; local: *; };\n"),
        .dependencies = folder.write("dependencies.d", ""),
        .library = folder.path("library.so")};
    Words command = compile_command(toolchain_, code_, files);
    if (code_.is_reported) {
      const Words flags = report_flags(code_.language, compiler_version(folder), folder);
      command.insert(command.end(), flags.begin(), flags.end());
    }
    log(ASSAY_LOG_VERBOSE, "compiling " + code_.file + ": " + join(command, " "));
    const ProgramResult result = folder.run(command, code_.options.folder);
    if (!result.end.succeeded()) throw Failed(describe_failure(result, files));
    if (!is_file(files.library))
      throw Failed("compiling " + code_.file + " made no library; check its flags");
    if (!result.err.empty()) log(ASSAY_LOG_VERBOSE, result.err);
    scan_.require_unchanged();
    const std::string bytes = read_file(files.library);
    if (code_.is_reported)
      return {compiler_version(folder), bytes, report_build(code_, result.err, bytes, folder)};

    const auto inputs_among = [&](const Words& names) {
      std::set<std::string> paths;
      for (const std::string& name : names) {
        const std::string path = path_from(code_.options.folder, name);
        if (!path.starts_with(folder.path("")) && is_file(path)) paths.insert(path);
      }
      return Words(paths.begin(), paths.end());
    };
    CacheEntry entry{.library_hash = hash_text(bytes),
                     .compiler = compiler_version(folder),
                     .inputs_hash = "",
                     .headers = inputs_among(files_in_rule(read_file(files.dependencies))),
                     .libraries = inputs_among(files_in_trace(result.out))};
    entry.inputs_hash = hash_inputs(entry);
    // The stamp of a file that changed during the build is not that of what was read.
    const auto is_new = [&](const std::string& file) {
      return !scan_.stamps.contains(file) && changed_at(file) >= changed_at(files.unit);
    };
    if (std::ranges::none_of(entry.headers, is_new) &&
        std::ranges::none_of(entry.libraries, is_new))
      store_entry(key_, entry);
    return {entry.compiler, bytes, cached_file(entry, &bytes)};
  }

  /// The path of the entry's library, after storing `bytes` there if they are given.
  std::string cached_file(const CacheEntry& entry, const std::string* bytes) const {
    const auto* cache = detail::service<FileCache>(FileCache::name);
    if (cache == nullptr) return "";
    const std::string name = fmt::format("{:.50}-{}.so", name_in(code_.file), entry.library_hash);
    if (bytes != nullptr) cache->store(name.c_str(), bytes->data(), bytes->size());
    return call(cache->find, name.c_str()).text();
  }

  /// Of each input's stamp, and of which files exist that a search could find in its place.
  std::string hash_inputs(const CacheEntry& entry) const {
    std::string state;
    const auto add_candidates = [&](const Words& folders, const std::string& name) {
      for (const std::string& folder : folders)
        state += exists(path_from(folder, name)) ? '1' : '0';
    };
    const auto with_variables = [&](Words folders, const Words& variables) {
      for (const std::string& variable : variables) {
        for (const std::string& folder : split(environment(variable.c_str()).value_or(""), ':'))
          add_once(folders, path_from(code_.options.folder, folder));
      }
      return folders;
    };

    Words folders =
        with_variables(scan_.folders, {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"});
    add_once(folders, "/usr/local/include");
    for (const std::string& header : entry.headers) {
      if (scan_.has_computed_include && !header.starts_with("/usr/"))
        add_once(folders, folder_of(header));
    }
    for (const std::string& header : entry.headers) {
      if (!scan_.stamps.contains(header)) state += file_stamp(header);
      // It may have been included as "c.h", "b/c.h" or "a/b/c.h".
      for (size_t depth = 0, slash = header.size(); depth < 3 && slash > 0; ++depth) {
        slash = header.rfind('/', slash - 1);
        add_candidates(folders, header.substr(slash + 1));
      }
    }
    folders = with_variables(toolchain_.library_folders, {"LIBRARY_PATH"});
    for (const std::string& library : entry.libraries) {
      if (!scan_.stamps.contains(library)) state += file_stamp(library);
      for (const char* kind : {".so", ".a"}) add_candidates(folders, stem_of(library) + kind);
    }
    return hash_text(state);
  }

  std::string compiler_version(const TemporaryFolder& folder) const {
    Words command = toolchain_.program;
    command.emplace_back("--version");
    return cached(file_stamp(command[0]) + "\n" + join(command, "\n"), [&] {
      const Words lines = split(folder.run(command, code_.options.folder).out, '\n');
      for (const std::string& line : lines) {
        if (line.find(", release ") != std::string::npos) return line;  // As nvcc states it.
      }
      return lines.empty() ? name_in(command[0]) : lines[0];
    });
  }

  std::string describe_failure(const ProgramResult& result, const BuildFiles& files) const {
    constexpr size_t longest_log = 16384;
    Words lines = split(result.err.substr(0, longest_log), '\n');
    const auto having = [](const std::string& part) {
      return [part](const std::string& line) { return line.find(part) != std::string::npos; };
    };
    std::erase_if(lines, having(" from " + files.unit + ":"));  // "In file included from".
    if (result.end.signal != 0) lines.push_back("the compiler " + result.end.text());
    const auto error = std::ranges::find_if(lines, having(": error"));
    if (error == lines.end() || !error->starts_with(generated_file))
      return name_in(code_.file) + " does not compile:\n" + join(lines, "\n");
    Words wanted;
    for (const Call& each : calls_) {
      Words args;
      for (const Arg& arg : each.args) args.push_back(arg.written);
      wanted.push_back(each.entry + "(" + join(args) + ")" +
                       (each.result == Call::Result::integer ? ", returning an int" : ""));
    }
    return fmt::format("{} cannot be called as {}; make `entry` and `args` agree with it:\n{}",
                       name_in(code_.file), join(wanted, " and "), join(lines, "\n"));
  }

  const UserCode& code_;
  std::span<const Call> calls_;
  Toolchain toolchain_ = find_toolchain(code_);
  IncludeScan scan_ = scan_includes(code_);
  std::string unit_ = translation_unit(code_, calls_);
  std::string key_ = join({"library", build_settings(toolchain_, code_), scan_.hash, unit_}, "\n");
};

}  // namespace

BuiltLibrary build(const UserCode& code, std::span<const Call> calls) {
  return Build(code, calls).run();
}

}  // namespace assay::native
