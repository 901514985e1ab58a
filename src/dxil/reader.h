#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "program/program.h"
#include "spec/dialect.h"
#include "support/bytes.h"

namespace tilecheck::dxil {

// A scalar, a vector or a matrix in a constant buffer, or an array of them.
struct ConstantMember {
  struct Axis {
    std::uint64_t length = 0;
    std::uint64_t stride = 0;  // Bytes.

    bool operator==(const Axis&) const = default;
  };

  std::string name;                         // "scale", "light.colour"
  ComponentType type = ComponentType::F32;  // A bool is a U32.
  std::uint64_t offset = 0;
  // Those of the arrays around it, outermost first; then its length, or its rows and columns.
  std::vector<Axis> axes;

  bool operator==(const ConstantMember&) const = default;
};

// A resource as the shader declares it, textures and samplers included.
struct Declaration {
  std::string name;                           // Empty if the container's reflection was stripped.
  std::string type;                           // As in HLSL: "RWStructuredBuffer", "Texture2D".
  program::Register first;                    // In a heap, its number is the index.
  std::optional<std::uint32_t> count = 1;     // None for an unbounded array.
  std::optional<program::ResourceKind> kind;  // None for one that is not supported.
  std::uint32_t size = 0;  // A structured buffer's stride, or a constant buffer's bytes.
  bool has_counter = false;
  // Of a constant buffer, under Purpose::Inspect and if its reflection tells.
  std::optional<std::vector<ConstantMember>> constants;
  std::optional<ComponentType> element;   // Of a typed buffer or a texture.
  std::optional<std::uint32_t> channels;  // Of the same. Shader models before 6.6 do not say.
  std::optional<TextureDimension> dimension;
  bool compares = false;                  // A SamplerComparisonState.
  std::optional<program::RangeId> range;  // Only what is supported and in a register has one.

  bool operator==(const Declaration&) const = default;
};

struct Module {
  program::Program program;  // Verified.
  std::string stage;         // "compute", "pixel", ...
  std::string shader_model;  // "6.10"
  std::string entry_point;
  std::string compiler;  // From llvm.ident, so only a hint.
  // Those in which its operations have these opcodes and operands. Never empty.
  DialectSet dialects = DialectSet::all();
  // The oldest of them. None if both the previews and main are left, unless the compiler names
  // itself as a released preview.
  std::optional<Dialect> dialect;
  std::vector<Declaration> declarations;
  // What it takes from the descriptor heaps. `number` is the index, and an index that is known only
  // at run time is an unbounded array from 0.
  std::vector<Declaration> heap;
  bool has_groups = false;                          // Otherwise `program.threads` means nothing.
  std::optional<std::uint32_t> group_shared_limit;  // From [GroupSharedLimit].
  // Under Purpose::Inspect, the first thing for which Purpose::Execute would refuse the shader.
  std::optional<std::string> unsupported;
};

enum class Purpose : std::uint8_t {
  Execute,
  // Takes any stage and any operation. The program has the resources, the sizes and every LinAlg
  // instruction, but cannot be run.
  Inspect,
};

bool is_container(ByteSpan bytes);

// A warning if the bitcode is not what the compiler hashed. It is no error, because people edit
// DXIL on purpose and Direct3D does not look. Throws InputError for a corrupt container.
std::optional<std::string> hash_mismatch(ByteSpan container, std::string_view file_name);

// Throws InputError for a corrupt container and Unavailable for a shader that uses something
// unsupported, both starting with `file_name`. LLVM's reader is not hardened and may still crash,
// so read outside input in a worker process.
Module read_container(ByteSpan container, std::string_view file_name,
                      Purpose purpose = Purpose::Execute);

}  // namespace tilecheck::dxil
