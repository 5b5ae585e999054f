// CUPTI, opened on first use. A process has room for one tool that uses it.
#pragma once

#include <cupti_activity.h>
#include <cupti_callbacks.h>

#include <assay/library.hpp>

namespace assay::cuda {

Library open_cupti();

struct Cupti {
  Library library = open_cupti();
  ASSAY_IMPORT(library, cuptiGetResultString);
  ASSAY_IMPORT(library, cuptiSubscribe);
};

const Cupti& cupti();

/// Throws Unavailable, with the remedy where one is known.
void check_cupti(CUptiResult result, const char* doing);

/// Throws Unavailable if another tool has CUPTI, and else keeps later ones out.
void claim_cupti();

}  // namespace assay::cuda
