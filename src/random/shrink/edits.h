#pragma once

#include "random/shrink/edit.h"
#include "random/specimen.h"

namespace tilecheck::random {

// Each changes the specimen in one way, and returns false if it has fewer ways than that. It throws
// std::logic_error where the way does not apply. What it leaves need not be legal.
struct Editing {
  Specimen& specimen;
  const Judging& judging;
  std::uint32_t way = 0;
};

// statement_edits.cpp
bool remove_range(Editing editing);
bool remove_with_what_it_needs(Editing editing);
bool unwrap(Editing editing);
bool show_early(Editing editing);
bool load_instead(Editing editing);
bool forward(Editing editing);
bool remove_alone(Editing editing);

// size_edits.cpp
bool fix_parameters(Editing editing);
bool halve_groups(Editing editing);
bool halve_threads(Editing editing);
bool halve_loop(Editing editing);
bool shorten_side(Editing editing);
bool simplify(Editing editing);
bool trim_buffer(Editing editing);
bool zero_data(Editing editing);

void fold_constants(kernel::Kernel& kernel);
// Those in nested blocks too, in source order.
std::vector<kernel::Statement*> statements_of(kernel::Kernel& kernel);

}  // namespace tilecheck::random
