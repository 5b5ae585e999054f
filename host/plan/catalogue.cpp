#include "host/plan/catalogue.hpp"

#include "common/files.hpp"
#include "host/suite/node_reader.hpp"
#include "host/suite/yaml.hpp"
#include "host/system/standard_paths.hpp"

namespace assay::host {
namespace {

std::vector<Catalogue::Known> read_known(const Reader& reader, const Node::Member* section) {
  std::vector<Catalogue::Known> known;
  for (const Node::Member& member : reader.map(section).members) {
    const Node& entry = reader.map(&member, {"hint", "aliases", "backends", "workloads"});
    known.push_back({member.key.text, reader.text(entry.find("hint")),
                     reader.texts(entry.find("aliases")), reader.texts(entry.find("backends")),
                     reader.texts(entry.find("workloads"))});
  }
  return known;
}

}  // namespace

Catalogue load_catalogue() {
  const std::string file = installed_data_folder() + "/catalogue.yaml";
  Diagnostics diagnostics;
  const Reader reader(diagnostics);
  const NodePtr top = parse_yaml(read_file(file), Position::of(file), diagnostics);
  Catalogue catalogue{
      reader.text(top->find("default_backend")),  reader.text(top->find("default_reporter")),
      reader.text(top->find("results_reporter")), read_known(reader, top->find("backends")),
      read_known(reader, top->find("solutions")), share(reader.map(top->find("probes")))};
  const Node& load = reader.map(top->find("load"));
  catalogue.load = {reader.texts(load.find("workloads")), reader.texts(load.find("solutions")),
                    reader.texts(load.find("repeatable_solutions"))};
  catalogue.core_plugins = reader.texts(top->find("core_plugins"));
  catalogue.on_request = reader.texts(top->find("on_request"));
  catalogue.busy_work = reader.texts(top->find("busy_work"));
  catalogue.spoiling_variables = read_known(reader, top->find("spoiling_variables"));
  diagnostics.require_none();
  return catalogue;
}

}  // namespace assay::host
