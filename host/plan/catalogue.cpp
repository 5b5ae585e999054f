#include "host/plan/catalogue.hpp"

#include "host/suite/reading.hpp"
#include "host/suite/yaml.hpp"
#include "host/system/files.hpp"
#include "host/system/places.hpp"

namespace assay::host {
namespace {

std::string text_at(const Reader& reader, const Node& map, std::string_view key) {
  return reader.word(map.find(key)).value_or(Spelt{}).text;
}

Words texts_at(const Reader& reader, const Node& map, std::string_view key) {
  Words texts;
  for (const Spelt& each : reader.words(map.find(key))) texts.push_back(each.text);
  return texts;
}

std::vector<Catalogue::Known> read_known(const Reader& reader, const Node::Member* section) {
  std::vector<Catalogue::Known> known;
  for (const Node::Member& member : reader.map(section).members) {
    const Node& entry = reader.map(&member, {"hint", "aliases", "backends", "workloads"});
    known.push_back({member.key.text, text_at(reader, entry, "hint"),
                     texts_at(reader, entry, "aliases"), texts_at(reader, entry, "backends"),
                     texts_at(reader, entry, "workloads")});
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
      text_at(reader, *top, "default_backend"),   text_at(reader, *top, "default_reporter"),
      text_at(reader, *top, "results_reporter"),  read_known(reader, top->find("backends")),
      read_known(reader, top->find("solutions")), share(reader.map(top->find("probes")))};
  const Node& load = reader.map(top->find("load"));
  catalogue.load = {texts_at(reader, load, "workloads"), texts_at(reader, load, "solutions"),
                    texts_at(reader, load, "repeatable_solutions")};
  catalogue.core_plugins = texts_at(reader, *top, "core_plugins");
  catalogue.busy_work = texts_at(reader, *top, "busy_work");
  catalogue.spoiling_variables = read_known(reader, top->find("spoiling_variables"));
  diagnostics.require_none();
  return catalogue;
}

}  // namespace assay::host
