#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "oracle/number.h"
#include "spec/component_type.h"
#include "support/bytes.h"

// Between numbers and the bits of the 14 component types. This is the oracle's one place that
// rounds.
namespace tilecheck::oracle {

// One element, in the low bytes. The others are zero.
using Bits = std::uint64_t;

enum class Rounding : std::uint8_t { NearestEven, Down, Up, TowardZero };

Number decode(ComponentType type, Bits bits);

// An integer saturates, and a NaN becomes 0. A float overflows as in IEEE 754, with NaN in place of
// the infinity that F8_E4M3FN lacks.
Bits encode(ComponentType type, const Number& value, Rounding rounding = Rounding::NearestEven);
// None unless the type holds this very value. Every float type holds NaN.
std::optional<Bits> encode_exactly(ComponentType type, const Number& value);
// The value of encode().
Number rounded(ComponentType type, const Number& value, Rounding rounding = Rounding::NearestEven);
// Rounded to nearest; exact for every type but the 64-bit integers.
double to_double(const Number& value);

// The bits of a float's significand, with the hidden one; those of an integer's magnitude.
std::int32_t precision(ComponentType type);
// The finite limits.
Number largest(ComponentType type);
Number lowest(ComponentType type);
// Both are 1 for an integer.
Number smallest_normal(ComponentType type);
Number smallest_positive(ComponentType type);
bool is_subnormal(ComponentType type, const Number& value);

// "3336", "-0.5", "1e-05", "inf", "nan". Encoding the text's value gives the bits again.
std::string value_text(ComponentType type, Bits bits);
// "3336 (0x00000d08)"
std::string describe(ComponentType type, Bits bits);

// These throw std::out_of_range past the end.
Bits read_element(ComponentType type, ByteSpan bytes, std::uint64_t offset);
void write_element(ComponentType type, std::span<std::uint8_t> bytes, std::uint64_t offset,
                   Bits bits);

// A vector as a shader holds it: lowest byte first, and a packed type padded with zeros to 32 bits.
Bytes pack(ComponentType type, std::span<const Bits> elements);

}  // namespace tilecheck::oracle
