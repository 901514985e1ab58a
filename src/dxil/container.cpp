#include "dxil/container.h"

#include <fmt/core.h>

#include <array>
#include <map>

#include "dxil/reader.h"
#include "support/error.h"

namespace tilecheck::dxil {
namespace {

using program::ResourceClass;
using program::RootParameter;

constexpr std::uint32_t four_cc(std::string_view text) {
  return text[0] | text[1] << 8 | text[2] << 16 | text[3] << 24;
}

// In the order of DXIL's ShaderKind.
constexpr std::array<std::string_view, 16> kStages = {
    "pixel",    "vertex",         "geometry",      "hull",    "domain",      "compute",
    "library",  "ray generation", "intersection",  "any hit", "closest hit", "miss",
    "callable", "mesh",           "amplification", "node"};

constexpr std::array<std::string_view, 5> kPartsRead = {"DXIL", "ILDB", "STAT", "RTS0", "HASH"};

std::map<std::string_view, Extent> find_parts(const Extent& file) {
  constexpr std::uint64_t kSizeField = 24;
  constexpr std::uint64_t kCountField = 28;
  constexpr std::uint64_t kPartHeader = 8;
  const Extent container = file.slice("the container", 0, file.word(kSizeField));
  const std::uint64_t count = container.word(kCountField);
  const Extent table = container.slice("the table of parts", kCountField + 4, count * 4);

  std::map<std::string_view, Extent> parts;
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::uint64_t start = table.word(i * 4);
    const Extent header = container.slice(fmt::format("part {}", i), start, kPartHeader);
    Extent part = container.slice(header.name, start + kPartHeader, header.word(4));
    for (const std::string_view name : kPartsRead) {
      if (header.word(0) != four_cc(name)) continue;
      part.name = fmt::format("the {} part", name);
      if (!parts.emplace(name, part).second) header.fail(0, fmt::format("a second {} part", name));
    }
  }
  return parts;
}

Extent bitcode_of(const Extent& part) {
  constexpr std::uint64_t kBitcodeHeader = 8;
  if (part.word(kBitcodeHeader) != four_cc("DXIL")) {
    part.fail(kBitcodeHeader, part.name + " has no bitcode header");
  }
  return part.slice("the bitcode of " + part.name, kBitcodeHeader + part.word(kBitcodeHeader + 8),
                    part.word(kBitcodeHeader + 12));
}

std::vector<program::DescriptorRange> read_table(const Extent& part, std::uint64_t payload) {
  constexpr std::uint32_t kSamplerRange = 3;
  constexpr std::uint32_t kUnbounded = 0xFFFFFFFF;
  constexpr std::uint32_t kAppend = 0xFFFFFFFF;
  // Versions after 1.0 have a word of flags before the last one.
  const std::uint64_t size = part.word(0) == 1 ? 20 : 24;
  const Extent table =
      part.slice("a descriptor table", part.word(payload + 4), part.word(payload) * size);

  std::vector<program::DescriptorRange> ranges;
  std::uint32_t next = 0;
  for (std::uint64_t at = 0; at < table.bytes.size(); at += size) {
    const std::uint32_t type = table.word(at);
    const std::uint32_t count = table.word(at + 4);
    const std::uint32_t given = table.word(at + size - 4);
    const std::uint32_t offset = given == kAppend ? next : given;
    next = offset + count;
    if (type > kSamplerRange) table.fail(at, fmt::format("unknown descriptor range type {}", type));
    if (type == kSamplerRange) continue;
    ranges.push_back(
        {.first = {static_cast<ResourceClass>(type), table.word(at + 12), table.word(at + 8)},
         .count = count == kUnbounded ? std::nullopt : std::optional(count),
         .table_offset = offset});
  }
  return ranges;
}

std::vector<RootParameter> read_root_signature(const Extent& part) {
  constexpr std::uint32_t kNewestVersion = 3;   // 1.2
  constexpr std::uint32_t kMaxParameters = 64;  // Each takes at least one of D3D12's 64 words.
  constexpr std::uint64_t kParameterSize = 12;
  if (part.word(0) == 0 || part.word(0) > kNewestVersion) {
    part.fail(0, fmt::format("unknown root signature version {}", part.word(0)));
  }
  if (part.word(4) > kMaxParameters) {
    part.fail(4, fmt::format("{} root parameters; the limit is {}", part.word(4), kMaxParameters));
  }
  const Extent list =
      part.slice("the list of root parameters", part.word(8), part.word(4) * kParameterSize);

  std::vector<RootParameter> parameters;
  for (std::uint64_t at = 0; at < list.bytes.size(); at += kParameterSize) {
    const std::uint64_t payload = list.word(at + 8);
    const auto add = [&](RootParameter::Kind kind, ResourceClass resource_class) {
      parameters.push_back({kind, {resource_class, part.word(payload + 4), part.word(payload)}});
    };
    using enum RootParameter::Kind;
    switch (list.word(at)) {
      case 0: parameters.push_back({.kind = Table, .ranges = read_table(part, payload)}); break;
      case 1:
        add(Constants, ResourceClass::Cbv);
        parameters.back().words = part.word(payload + 8);
        break;
      case 2: add(Descriptor, ResourceClass::Cbv); break;
      case 3: add(Descriptor, ResourceClass::Srv); break;
      case 4: add(Descriptor, ResourceClass::Uav); break;
      default: list.fail(at, fmt::format("unknown root parameter type {}", list.word(at)));
    }
  }
  return parameters;
}

}  // namespace

std::uint32_t Extent::word(std::uint64_t offset) const {
  return read_unaligned<std::uint32_t>(slice("a field", offset, 4).bytes.data());
}

Extent Extent::slice(std::string slice_name, std::uint64_t offset, std::uint64_t size) const {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    fail(offset, fmt::format("{} takes {} bytes, but {} ends at offset {}", slice_name, size, name,
                             file_offset + bytes.size()));
  }
  return {std::move(slice_name), file_offset + offset, bytes.subspan(offset, size)};
}

void Extent::fail(std::uint64_t offset, std::string_view cause) const {
  throw InputError(fmt::format("offset {}: {}", file_offset + offset, cause));
}

bool is_container(ByteSpan bytes) {
  return bytes.size() >= 4 && read_unaligned<std::uint32_t>(bytes.data()) == four_cc("DXBC");
}

Container parse_container(ByteSpan file) {
  const Extent whole{"the file", 0, file};
  if (!is_container(file)) whole.fail(0, "not a DXIL container, which starts with \"DXBC\"");
  const auto parts = find_parts(whole);
  if (!parts.contains("DXIL")) {
    whole.fail(0, "the container has no DXIL part; compile for Shader Model 6.0 or later");
  }

  const Extent& code = parts.at("DXIL");
  const std::uint32_t version = code.word(0);
  const std::uint32_t stage = version >> 16;
  if (stage >= kStages.size()) code.fail(0, fmt::format("unknown shader stage {}", stage));
  Container container{.stage = std::string(kStages[stage]),
                      .major = (version >> 4) & 0xF,
                      .minor = version & 0xF,
                      .bitcode = bitcode_of(code)};
  // Flags in the first word say that the hash is of something else.
  if (parts.contains("HASH") && parts.at("HASH").word(0) == 0) {
    container.hashed = {container.bitcode, parts.at("HASH").slice("the hash", 4, 16).bytes};
  }
  if (parts.contains("ILDB")) container.bitcode = bitcode_of(parts.at("ILDB"));
  if (parts.contains("STAT")) container.reflection = bitcode_of(parts.at("STAT"));
  if (parts.contains("RTS0")) container.root_signature = read_root_signature(parts.at("RTS0"));
  return container;
}

}  // namespace tilecheck::dxil
