// The rules that need only a plugin's file, and what it says of itself. Each throws Wrong.
#pragma once

#include "host/plan/binding.hpp"
#include "host/registry/offers.hpp"

namespace assay::host {

void require_one_export(const std::string& file);
/// `schemas` are all that the offer has.
void require_sound_schemas(const Offer& offer, const std::vector<const FieldSpecs*>& schemas,
                           const Words& fact_names);
void require_declared_facts(const BackendOffer& backend, const Value& facts);

/// A value within its rules for each field that has no default.
FieldTexts stand_ins_for(const FieldSpecs& schema);

}  // namespace assay::host
