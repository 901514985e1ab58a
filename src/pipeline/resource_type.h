#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "program/resources.h"

namespace tilecheck::pipeline {

struct ResourceType {
  program::ResourceClass resource_class = program::ResourceClass::Srv;
  program::ResourceKind kind = program::ResourceKind::Raw;

  bool operator==(const ResourceType&) const = default;
};

// As in HLSL and in the file.
inline constexpr std::array<std::string_view, 7> kResourceTypeNames = {
    "ByteAddressBuffer",  "StructuredBuffer", "Buffer",        "RWByteAddressBuffer",
    "RWStructuredBuffer", "RWBuffer",         "ConstantBuffer"};
inline constexpr std::array<ResourceType, kResourceTypeNames.size()> kResourceTypes = {{
    {program::ResourceClass::Srv, program::ResourceKind::Raw},
    {program::ResourceClass::Srv, program::ResourceKind::Structured},
    {program::ResourceClass::Srv, program::ResourceKind::Typed},
    {program::ResourceClass::Uav, program::ResourceKind::Raw},
    {program::ResourceClass::Uav, program::ResourceKind::Structured},
    {program::ResourceClass::Uav, program::ResourceKind::Typed},
    {program::ResourceClass::Cbv, program::ResourceKind::Constant},
}};

constexpr std::string_view name(ResourceType type) {
  const auto* found = std::ranges::find(kResourceTypes, type);
  return found == kResourceTypes.end() ? "resource"
                                       : kResourceTypeNames[found - kResourceTypes.begin()];
}

}  // namespace tilecheck::pipeline
