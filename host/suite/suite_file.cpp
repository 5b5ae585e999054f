#include "host/suite/suite_file.hpp"

#include <unistd.h>

#include "common/files.hpp"
#include "host/suite/node_reader.hpp"
#include "host/suite/yaml.hpp"
#include "host/system/input_files.hpp"
#include "host/system/standard_paths.hpp"

namespace assay::host {
namespace {

constexpr std::string_view standard_input = "-";

Words plugins_suite_folders;

/// A file wins over a bundled suite of the same name.
std::string locate(const LocatedText& name, const std::string& folder) {
  std::string path = path_from(folder, name.text);
  if (exists(path) && !is_folder(path)) return path;
  Words names;
  for (std::string& file : named_suites()) {
    if (stem_of(file) == name.text) return file;
    add_once(names, stem_of(file));
  }
  if (is_folder(path))
    throw InputError(name.at, in_quotes(path) + " is a folder; name a suite's file");
  const std::string no_file = "there is no file " + in_quotes(path);
  if (name.text.find_first_of("./") != std::string::npos) throw InputError(name.at, no_file);
  throw InputError(name.at, unknown_name("file or bundled suite", name.text, names));
}

NodePtr read_top_level(const std::string& path, const Position& named_at,
                       Diagnostics& diagnostics) {
  note_input_file(path == standard_input ? "/dev/stdin" : path, "a suite");
  std::string bytes;
  try {
    bytes = path == standard_input ? read_to_end(STDIN_FILENO, "standard input", max_suite_bytes)
                                   : read_file(path, max_suite_bytes);
  } catch (const Failed& failure) {
    throw InputError(named_at, failure.what());
  }
  NodePtr top =
      parse_yaml(bytes, Position::of(path == standard_input ? "<stdin>" : path), diagnostics);
  if (!top->is(Node::Kind::map)) {
    throw InputError(top->at,
                     "this is not a suite; the smallest one is `benchmarks: [{workload: NAME}]`");
  }
  return top;
}

Node with_bases(const Node& top, const std::string& path, Words& chain, Diagnostics& diagnostics) {
  const auto base_name = Reader(diagnostics).scalar(top.find("extends"));
  if (!base_name) return top;
  const std::string base_path = locate(*base_name, folder_of(path));
  chain.push_back(real_path(path));
  if (contains(chain, real_path(base_path))) {
    throw InputError(base_name->at,
                     in_quotes(base_name->text) + " extends itself, through this file");
  }
  const NodePtr base = read_top_level(base_path, base_name->at, diagnostics);
  Node merged = with_bases(*base, base_path, chain, diagnostics);
  merged.at = top.at;
  for (const Node::Member& member : top.members) merged.put(member);
  return merged;
}

}  // namespace

Words bundled_suites() { return files_in(installed_data_folder() + "/suites", ".yaml"); }

void search_plugin_folders_for_suites(const Words& folders) {
  for (const std::string& folder : folders) {
    if (is_folder(folder + "/suites"))
      add_once(plugins_suite_folders, real_path(folder + "/suites"));
  }
}

Words named_suites() {
  Words files = bundled_suites();
  for (const std::string& folder : plugins_suite_folders) {
    for (std::string& file : files_in(folder, ".yaml")) files.push_back(std::move(file));
  }
  return files;
}

bool is_named_suite(const std::string& file) {
  return file.starts_with(installed_data_folder()) ||
         contains(plugins_suite_folders, folder_of(file));
}

NodePtr load_suite_tree(const std::string& argument, Diagnostics& diagnostics) {
  const std::string path = argument == standard_input ? argument : locate({argument, {}}, ".");
  const NodePtr own = read_top_level(path, {}, diagnostics);
  Words chain;
  Node top = with_bases(*own, path, chain, diagnostics);
  if (own->find("name") == nullptr) {
    const std::string name = path == standard_input ? "stdin" : stem_of(path);
    top.put({{"name", top.at}, share({Node::Kind::scalar, top.at, name})});
  }
  return share(std::move(top));
}

}  // namespace assay::host
