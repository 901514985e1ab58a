#include "cases/catalogue.h"

#include <iterator>

#include "cases/draft.h"
#include "cases/families/advertised.h"

// Appends the cases of families/NAME.cpp, which defines `Cases NAME_cases()`.
#define FAMILY(NAME)           \
  extern Cases NAME##_cases(); \
  extend(cases, NAME##_cases())

namespace tilecheck::cases {
namespace {

void extend(Cases& cases, Cases family) {
  merge_repeats(family);
  cases.insert(cases.end(), std::make_move_iterator(family.begin()),
               std::make_move_iterator(family.end()));
}

}  // namespace

std::vector<Case> catalogue(const std::vector<caps::Configuration>& advertised) {
  Cases cases;
  // What a device says.
  FAMILY(caps);

  // The seeds.
  FAMILY(seed_contention);
  FAMILY(seed_matvec);

  // Moving data, one operation at a time.
  FAMILY(ladder);
  FAMILY(load_store);
  FAMILY(bounds);
  FAMILY(splat);
  FAMILY(element);
  FAMILY(accumulator_layout);
  FAMILY(atomic);
  FAMILY(relaxed_start);

  // Arithmetic.
  FAMILY(cast);
  FAMILY(convert);
  FAMILY(multiply);
  FAMILY(accumulate);
  FAMILY(matvec);
  FAMILY(outer_product);
  FAMILY(rounding);

  // Operations together.
  FAMILY(control_flow);
  FAMILY(divergence);
  FAMILY(gemm);
  FAMILY(network);

  extend(cases, advertised_cases(advertised));
  return cases;
}

}  // namespace tilecheck::cases
