#include "dxil/resources.h"

#include <fmt/core.h>

#include <array>

#include "program/registers.h"
#include "support/error.h"

namespace tilecheck::dxil {
namespace {

struct ResourceShape {
  std::string_view name;  // As in HLSL, without "RW".
  std::optional<program::ResourceKind> kind;
  std::optional<TextureDimension> dimension;
};

constexpr ResourceShape texture(TextureDimension dimension) {
  return {name(dimension), program::ResourceKind::Texture, dimension};
}

ResourceShape resource_shape(std::uint64_t number) {
  using enum program::ResourceKind;
  static constexpr std::array<ResourceShape, 18> kShapes = {{
      texture(TextureDimension::Texture1D),
      texture(TextureDimension::Texture2D),
      {"Texture2DMS"},
      texture(TextureDimension::Texture3D),
      texture(TextureDimension::TextureCube),
      texture(TextureDimension::Texture1DArray),
      texture(TextureDimension::Texture2DArray),
      {"Texture2DMSArray"},
      texture(TextureDimension::TextureCubeArray),
      {"Buffer", Typed},
      {"ByteAddressBuffer", Raw},
      {"StructuredBuffer", Structured},
      {"ConstantBuffer", Constant},
      {"SamplerState", program::ResourceKind::Sampler},
      {"TextureBuffer"},
      {"RaytracingAccelerationStructure"},
      {"FeedbackTexture2D"},
      {"FeedbackTexture2DArray"},
  }};
  if (number == 0 || number > kShapes.size()) {
    throw InputError(fmt::format("unknown resource kind {}", number));
  }
  return kShapes[number - 1];
}

}  // namespace

Declaration declaration_of_kind(std::uint64_t resource_kind, bool writable) {
  using enum program::ResourceClass;
  const auto [name, kind, dimension] = resource_shape(resource_kind);
  Declaration declaration{.type = fmt::format("{}{}", writable ? "RW" : "", name),
                          .first = {writable ? Uav : Srv},
                          .kind = kind,
                          .dimension = dimension};
  if (resource_kind == kConstantBufferKind) declaration.first.resource_class = Cbv;
  if (resource_kind == kSamplerKind) declaration.first.resource_class = Sampler;
  return declaration;
}

void make_comparing(Declaration& sampler) {
  sampler.type = "SamplerComparisonState";
  sampler.compares = true;
}

std::optional<ComponentType> element_numbered(std::uint64_t dxil_value) {
  // An snorm and a unorm of each float follow the plain types.
  constexpr std::uint64_t kBool = 1;
  constexpr std::uint64_t kFirstNormalised = 11;
  constexpr std::array kFloats = {ComponentType::F16, ComponentType::F32, ComponentType::F64};
  if (dxil_value == kBool) return ComponentType::U32;
  const std::uint64_t pair = (dxil_value - kFirstNormalised) / 2;
  return pair < kFloats.size() ? kFloats[pair] : component_type_numbered(dxil_value);
}

Declaration declaration_from_properties(std::uint64_t basic, std::uint64_t detail) {
  using enum program::ResourceKind;
  constexpr std::uint64_t kWritable = 1U << 12;
  const bool counts_or_compares = (basic & 1U << 15) != 0;
  Declaration declaration = declaration_of_kind(basic & 0xFF, (basic & kWritable) != 0);
  if (declaration.kind == Structured || declaration.kind == Constant) {
    declaration.size = static_cast<std::uint32_t>(detail);
    declaration.has_counter = counts_or_compares;
  } else if (declaration.first.resource_class == program::ResourceClass::Sampler) {
    if (counts_or_compares) make_comparing(declaration);
  } else if (declaration.kind == Typed || declaration.dimension) {
    declaration.element = element_numbered(detail & 0xFF);
    declaration.channels = static_cast<std::uint32_t>((detail >> 8) & 0xFF);
  }
  return declaration;
}

std::string describe(const Declaration& declaration) {
  return fmt::format("{}{}{} ({})", declaration.type, declaration.name.empty() ? "" : " ",
                     declaration.name, describe(declaration.first));
}

}  // namespace tilecheck::dxil
