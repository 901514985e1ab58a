#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "caps/capabilities.h"
#include "sdks.h"

// An imaginary GPU with waves of 4 to 32, and its answers in each revision's bytes.
namespace tilecheck::d3d12_double {

inline constexpr std::uint32_t kMinWaveSize = 4;
inline constexpr std::uint32_t kMaxWaveSize = 32;

// None for a number that is no D3D12_LINEAR_ALGEBRA_DATATYPE.
std::optional<ComponentType> component_type(std::uint32_t data_type);

// Whether a supported product has a matrix of this type.
bool is_multiplied(std::uint32_t data_type);

// The truth, to which pipelines are held whatever was answered.
class Hardware final : public caps::Capabilities {
 public:
  caps::Limits limits() const override;
  caps::Answer ask(const caps::Query& query) const override;
  std::optional<std::vector<caps::Configuration>> enumerate() const override { return {}; }
};

HRESULT check_feature(std::uint32_t feature, std::span<std::uint32_t> words,
                      const SdkHeader& header, std::uint32_t shader_model);

}  // namespace tilecheck::d3d12_double
