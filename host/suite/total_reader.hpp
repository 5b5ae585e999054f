// A suite's `totals`, and each entry's `part_of`.
#pragma once

#include "host/suite/node_reader.hpp"
#include "host/suite/suite.hpp"

namespace assay::host {

std::vector<WrittenTotal> read_totals(const Reader& reader, const Node& top);

/// `benchmark` is what has been read of the same entry.
std::optional<PartOf> read_part_of(const Reader& reader, const Node& entry,
                                   const Benchmark& benchmark,
                                   const std::vector<WrittenTotal>& totals);

/// Warns of each total that the suite's own file defines, and no entry is a part of.
void check_totals_have_parts(const Suite& suite, const Node& top, Diagnostics& diagnostics);

/// Puts the suite's name before each of its totals that has the name of one of the `others`.
void rename_totals_apart(Suite& suite, const std::vector<WrittenTotal>& others);

/// For a suite whose problems are no longer those that its totals were written for.
void drop_totals(Suite& suite);

/// These read back the same.
Value totals_to_value(const Suite& suite);
Value part_of_to_value(const PartOf& part);

}  // namespace assay::host
