#pragma once

#include <cstdint>
#include <string>

#include "dxil/reader.h"

namespace tilecheck::dxil {

// Values of DXIL's ResourceKind.
inline constexpr std::uint32_t kConstantBufferKind = 13;
inline constexpr std::uint32_t kSamplerKind = 14;

// The type, kind and class of register. Throws InputError on an unknown ResourceKind.
Declaration declaration_of_kind(std::uint64_t resource_kind, bool writable);
void make_comparing(Declaration& sampler);
// What a shader holds an element of a typed resource or of a signature as.
std::optional<ComponentType> element_numbered(std::uint64_t dxil_value);
// All that the two words of dx.types.ResourceProperties say.
Declaration declaration_from_properties(std::uint64_t basic, std::uint64_t detail);

// "Texture2D Albedo (t0)"
std::string describe(const Declaration& declaration);

}  // namespace tilecheck::dxil
