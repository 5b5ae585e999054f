#include "host/conformance/static_rules.hpp"

#include <assay/text.hpp>

#include "host/abi/facts.hpp"
#include "host/system/platform.hpp"

namespace assay::host {
namespace {

void require_help(const std::string& name, const std::string& help) {
  if (help.empty() || help.find('\n') != std::string::npos)
    throw Wrong(name + " needs one line of help");
}

void require_sound(const FieldSpec& field) {
  if (!is_plain_name(field.name))
    throw Wrong("the name " + in_quotes(field.name) + " has more than letters, digits and _ - . +");
  require_help(field.name, field.help);
  if (field.type > ASSAY_FIELD_PEER) throw Wrong(field.name + " has an unknown type");
  if ((field.type == ASSAY_FIELD_CHOICE) == field.choices.empty())
    throw Wrong(field.name + " needs choices if it is a choice, and only then");
  for (const std::string& choice : field.choices) {
    if (choice != lower(choice))
      throw Wrong(field.name + " has the choice " + in_quotes(choice) +
                  ", which nobody could choose");
  }
  if (field.minimum && field.maximum && *field.minimum > *field.maximum)
    throw Wrong(field.name + " has a minimum above its maximum");
}

}  // namespace

void require_one_export(const std::string& file) {
  Words others = exported_symbols(file);
  std::erase(others, "assay_plugin_entry");
  if (others.empty()) return;
  const size_t count = others.size();
  others.resize(std::min<size_t>(count, 3));
  throw Wrong("it exports " + counted(count, "symbol") + " besides its entry, such as " +
              join(others));
}

void require_sound_schemas(const Offer& offer, const std::vector<const FieldSpecs*>& schemas,
                           const Words& fact_names) {
  require_help(offer.name, offer.help);
  for (const FieldSpecs* schema : schemas) {
    Words names;
    for (const FieldSpec& field : *schema) {
      require_sound(field);
      if (!add_once(names, field.name)) throw Wrong("two fields are called " + field.name);
    }
    try {
      bind_fields(*schema, stand_ins_for(*schema), {}, fact_names);
    } catch (const Invalid& fault) {
      throw Wrong(std::string("the default of ") + fault.what());
    }
  }
}

void require_declared_facts(const BackendOffer& backend, const Value& facts) {
  const std::string kind = Facts(facts).kind().value_or("");
  if (!contains({"cpu", "gpu", "other"}, kind))
    throw Wrong("a device's kind is " + in_quotes(kind));
  for (const std::string& name : keys_of(facts)) {
    if (!contains(standard_facts(), name) && find_named(backend.facts, name) == nullptr)
      throw Wrong("the fact " + name + " is not in its schema");
  }
}

FieldTexts stand_ins_for(const FieldSpecs& schema) {
  FieldTexts given;
  for (const FieldSpec& field : schema) {
    if (field.fallback || field.is_optional) continue;
    const double least = field.minimum.value_or(std::min(field.maximum.value_or(1), 1.0));
    given.emplace_back(field.name,
                       field.choices.empty()
                           ? (field.type == ASSAY_FIELD_BOOL ? "false" : number_text(least))
                           : field.choices.front());
  }
  return given;
}

}  // namespace assay::host
