#include "dxil/resources.h"

#include <fmt/core.h>

#include <array>

#include "support/error.h"

namespace tilecheck::dxil {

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

std::string describe_register(const Declaration& declaration) {
  const std::string place = fmt::format("{}{}", declaration.register_class, declaration.number);
  return declaration.space == 0 ? place : fmt::format("{}, space{}", place, declaration.space);
}

std::string describe(const Declaration& declaration) {
  return fmt::format("{}{}{} ({})", declaration.type, declaration.name.empty() ? "" : " ",
                     declaration.name, describe_register(declaration));
}

}  // namespace tilecheck::dxil
