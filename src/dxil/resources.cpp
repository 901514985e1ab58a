#include "dxil/resources.h"

#include <fmt/core.h>

#include <array>

#include "support/error.h"

namespace tilecheck::dxil {
namespace {

struct ResourceShape {
  std::string_view name;  // As in HLSL, without "RW".
  std::optional<program::ResourceKind> kind;
};

ResourceShape resource_shape(std::uint64_t number) {
  using enum program::ResourceKind;
  static constexpr std::array<ResourceShape, 18> kShapes = {{
      {"Texture1D"},
      {"Texture2D"},
      {"Texture2DMS"},
      {"Texture3D"},
      {"TextureCube"},
      {"Texture1DArray"},
      {"Texture2DArray"},
      {"Texture2DMSArray"},
      {"TextureCubeArray"},
      {"Buffer", Typed},
      {"ByteAddressBuffer", Raw},
      {"StructuredBuffer", Structured},
      {"ConstantBuffer", Constant},
      {"SamplerState"},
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
  const auto [name, kind] = resource_shape(resource_kind);
  Declaration declaration{.type = fmt::format("{}{}", writable ? "RW" : "", name),
                          .register_class = writable ? 'u' : 't',
                          .kind = kind};
  if (resource_kind == kConstantBufferKind) declaration.register_class = 'b';
  if (resource_kind == kSamplerKind) declaration.register_class = 's';
  return declaration;
}

Declaration declaration_from_properties(std::uint64_t basic, std::uint64_t detail) {
  using enum program::ResourceKind;
  constexpr std::uint64_t kWritable = 1U << 12;
  constexpr std::uint64_t kHasCounter = 1U << 15;
  Declaration declaration = declaration_of_kind(basic & 0xFF, (basic & kWritable) != 0);
  if (declaration.kind == Structured || declaration.kind == Constant) {
    declaration.size = static_cast<std::uint32_t>(detail);
    declaration.has_counter = (basic & kHasCounter) != 0;
  } else if (declaration.kind == Typed) {
    declaration.element = component_type_numbered(detail & 0xFF);
    declaration.channels = static_cast<std::uint32_t>((detail >> 8) & 0xFF);
  }
  return declaration;
}

std::string describe_register(const Declaration& declaration) {
  const std::string place = fmt::format("{}{}", declaration.register_class, declaration.number);
  return declaration.space == 0 ? place : fmt::format("{}, space{}", place, declaration.space);
}

std::string describe(const Declaration& declaration) {
  return fmt::format("{}{}{} ({})", declaration.type, declaration.name.empty() ? "" : " ",
                     declaration.name, describe_register(declaration));
}

}  // namespace tilecheck::dxil
