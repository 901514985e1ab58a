#pragma once

#include <optional>

#include "kernel/expression.h"
#include "oracle/acceptable.h"
#include "random/specimen.h"

// What one operation of a kernel may give, by the oracle. A value is the set of its legal results.
// One with several members can be moved, but not computed with. All throw CaseError where no source
// defines the result.
namespace tilecheck::random {

// A NaN may become another on its way.
oracle::Acceptable loaded(ComponentType type, oracle::Bits bits);
// The type must hold the value. A zero may have either sign.
oracle::Acceptable computed(ComponentType type, const oracle::Number& value);
oracle::Number number_of(ComponentType type, const oracle::Acceptable& value);
std::uint32_t word_of(const oracle::Acceptable& value);

// The value must be a whole number.
double whole_magnitude(const oracle::Number& value);
// The type holds every whole number up to this.
double exact_limit(ComponentType type);

// HLSL's own operators and casts, on scalars. A Bool is the U32 0 or 1.
oracle::Acceptable operated(kernel::Operator op, ComponentType type, const oracle::Acceptable& a,
                            const oracle::Acceptable& b);
oracle::Acceptable native_cast(ComponentType from, const oracle::Acceptable& value,
                               ComponentType to);

// LinAlg's conversion.
oracle::Acceptable converted(ComponentType from, const oracle::Acceptable& value, ComponentType to);

// Where it is not said in which type a value is used, both must hold it.
oracle::Matrix held_as(const oracle::AcceptableMatrix& matrix, ComponentType type);
oracle::Matrix known(const oracle::AcceptableMatrix& matrix);

oracle::AcceptableMatrix product(oracle::Matrix a, oracle::Matrix b, ComponentType result,
                                 std::optional<oracle::Matrix> addend, const Judging& judging);

}  // namespace tilecheck::random
