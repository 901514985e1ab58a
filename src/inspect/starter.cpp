#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "inspect/uses.h"
#include "inspect/write.h"
#include "oracle/encoding.h"
#include "pipeline/bind_draw.h"
#include "pipeline/sampler.h"
#include "pipeline/texture.h"
#include "pipeline/write.h"
#include "program/origins.h"
#include "support/ids.h"

namespace tilecheck::inspect {
namespace {

using dxil::Declaration;
using pipeline::Format;
using program::ResourceClass;
using program::ResourceKind;

// A shader does not say how large its buffers are, so these are guesses for the user to correct.
constexpr std::uint32_t kRawBytes = 65536;
constexpr std::uint32_t kElements = 1024;
constexpr std::uint32_t kLongestArray = 64;
constexpr std::uint32_t kSide = 32;  // Of textures and render targets. It gives kElements pixels.
constexpr std::uint32_t kSlices = 4;

// Whether the name is one that a person would type.
bool is_plain(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char letter) {
    return letter > ' ' && letter <= '~' && letter != '"' && letter != '\\';
  });
}

// A root signature may give a constant buffer fewer words than it declares.
std::uint64_t constant_bytes(const dxil::Module& module, const Declaration& buffer) {
  if (const auto& signature = module.program.root_signature; signature && buffer.range) {
    const program::Register place = module.program.resources[index_of(*buffer.range)].first;
    for (const program::RootParameter& parameter : *signature) {
      if (parameter.kind == program::RootParameter::Kind::Constants && parameter.place == place) {
        return 4 * std::uint64_t{parameter.words};
      }
    }
  }
  return round_up<std::uint64_t>(std::max(buffer.size, 1U), 16);
}

// Hardly any format has three channels.
pipeline::Buffer blank_texture(ComponentType element, std::uint32_t channels,
                               TextureDimension dimension) {
  pipeline::Buffer buffer{.format = pipeline::number_format(element),
                          .channels = channels == 3 ? 4 : channels};
  pipeline::Extent& extent = buffer.extent.emplace();
  std::fill_n(extent.size.begin(), is_cube(dimension) ? 2 : axes_of(dimension), kSide);
  extent.slices = (is_array(dimension) ? kSlices : 1) * (is_cube(dimension) ? kCubeFaces : 1);
  buffer.size = pipeline::declared_texture(buffer).bytes();
  return buffer;
}

pipeline::RandomFill small_numbers(Format format, std::uint64_t seed, int least_float) {
  const ComponentType type = component_of(format);
  return {.seed = seed,
          .min = oracle::encode(type, oracle::Number(is_float(type) ? least_float : 0)),
          .max = oracle::encode(type, oracle::Number(is_float(type) ? 1 : 15))};
}

// DXIL declares the elements of such a texture as U32.
bool has_wide_atomics(const program::Program& program, const Declaration& texture) {
  const program::Origins origins(program);
  const auto is_ours = [&](program::ValueId handle) {
    const program::Instruction* made = origins.definition(handle);
    const auto* range = made != nullptr ? std::get_if<program::RangeId>(&made->attribute) : nullptr;
    return range != nullptr && texture.range == *range;
  };
  return std::ranges::any_of(program.blocks, [&](const program::Block& block) {
    return std::ranges::any_of(block.instructions, [&](const program::Instruction& one) {
      return one.op == program::Op::TextureAtomic &&
             size_of(program.type_of(*one.result).scalar) == 8 &&
             std::ranges::any_of(origins.of(one.operands[0]), is_ours);
    });
  });
}

pipeline::Buffer zeros_for(const dxil::Module& module, const Declaration& declared) {
  switch (*declared.kind) {
    case ResourceKind::Constant:
      return {.format = Format::Hex32, .size = constant_bytes(module, declared)};
    case ResourceKind::Structured:
      return {.format = declared.size % 4 == 0 ? Format::Hex32 : Format::Hex16,
              .stride = declared.size,
              .size = std::uint64_t{declared.size} * kElements};
    case ResourceKind::Typed: {
      const ComponentType element = declared.element.value_or(ComponentType::F32);
      const std::uint32_t channels = declared.channels.value_or(1);
      return {.format = pipeline::number_format(element),
              .channels = channels,
              .size = std::uint64_t{size_of(element)} * channels * kElements};
    }
    case ResourceKind::Texture: {
      if (declared.first.resource_class == ResourceClass::Uav &&
          has_wide_atomics(module.program, declared)) {
        return blank_texture(ComponentType::U64, 1, *declared.dimension);
      }
      // Atomics need one channel.
      const ComponentType element = declared.element.value_or(ComponentType::F32);
      return blank_texture(element, declared.channels.value_or(is_float(element) ? 4 : 1),
                           *declared.dimension);
    }
    default: return {.format = Format::Hex32, .size = kRawBytes};
  }
}

// A size or a stride of 128 gives whole, aligned tiles, and matrices that fit the guessed buffers.
Bytes constants_for(const Use& use, std::uint64_t size) {
  Bytes bytes(size);
  for (const auto& [offset, type] : use.constants) {
    const oracle::Bits bits = oracle::encode(type, oracle::Number(is_float(type) ? 1 : 128));
    if (offset + size_of(type) <= size) std::memcpy(&bytes[offset], &bits, size_of(type));
  }
  return bytes;
}

// Zeros take few branches, and hide most mistakes. Integers stay small, as they may be indices.
void vary(pipeline::Buffer& buffer, const Declaration& declared, const Use& use,
          std::uint64_t seed) {
  buffer.converted_to = use.layout;
  // Floats that are only written get their format too, or --compare could not judge them.
  if (!use.type && use.accessed_as.size() == 1 && declared.kind != ResourceKind::Typed) {
    const ComponentType written = *use.accessed_as.begin();
    if (is_float(written) && buffer.stride % size_of(written) == 0) {
      buffer.format = pipeline::number_format(written);
    }
  }
  if (!use.type || use.picks_from_few) return;
  if (declared.kind == ResourceKind::Constant) {
    if (buffer.array_size == 1) buffer.source = std::vector<Bytes>{constants_for(use, buffer.size)};
    return;
  }
  if (declared.kind != ResourceKind::Typed && buffer.stride % size_of(*use.type) == 0) {
    buffer.format = pipeline::number_format(*use.type);
  }
  buffer.source = small_numbers(buffer.format, seed, -1);
}

pipeline::ResourceType type_of(const Declaration& declared) {
  return {declared.first.resource_class, *declared.kind,
          declared.dimension.value_or(TextureDimension::Texture2D)};
}

class Starter {
 public:
  explicit Starter(const dxil::Module& module) : module_(module), uses_(uses_of(module.program)) {
    for (const Declaration& declared : module.declarations) {
      if (declared.kind == ResourceKind::Sampler) {
        add_samplers(declared, false);
        continue;
      }
      add(declared,
          fmt::format("{}{}", register_letter(declared.first.resource_class),
                      declared.first.number),
          std::min(declared.count.value_or(kLongestArray), kLongestArray),
          {.place = pipeline::AtRegister{declared.first.space, declared.first.number}});
    }
    for (const Declaration& use : module.heap) {
      if (use.kind == ResourceKind::Sampler) {
        add_samplers(use, true);
      } else if (use.count && heap_.insert(use.first.number).second)
        add_to_heap(use, use.first.number, 1);
    }
    for (const Declaration& use : module.heap) {
      if (!use.count && use.kind != ResourceKind::Sampler) add_to_free_slots(use);
    }
  }

  std::string text() && {
    const auto arguments = std::make_shared<pipeline::Arguments>();
    arguments->sets.push_back(std::move(resources_));
    if (!samplers_.empty()) arguments->sets.push_back(std::move(samplers_));
    pipeline::Dispatch dispatch{
        .entry_point = is_plain(module_.entry_point) ? module_.entry_point : "main",
        .arguments = arguments,
        .stage = module_.program.stage};
    if (dispatch.stage != program::ShaderStage::Compute) add_draw(dispatch);
    pipeline_.steps.emplace_back(std::move(dispatch));
    comments_.head =
        "A starter for `tilecheck exec`. The data, the constants and most sizes are guesses:\n"
        "give each buffer its Format, and its Data, DataFile or FillSize (in bytes).";
    comments_.tail =
        "Without Results, the buffers that were written are printed. To check one, add a buffer\n"
        "with its expected values, and:\n"
        "Results:\n"
        "  - { Result: Check, Rule: BufferExact, Actual: Out, Expected: Want }";
    return write_pipeline(pipeline_, comments_).text;
  }

 private:
  void comment_on_next_buffer(const char* sentence) {
    comments_.of_buffers[static_cast<pipeline::BufferIndex>(pipeline_.buffers.size())] += sentence;
  }

  std::string unique_name(const std::string& stem) {
    std::string name = stem;
    for (std::size_t n = names_.size(); !names_.insert(name).second; ++n) {
      name = fmt::format("{}_{}", stem, n);
    }
    return name;
  }

  // Integers cannot be blended.
  Sampler sampler_for(const Declaration& declared) const {
    const auto holds_integers = [](const Declaration& other) {
      return other.dimension && other.first.resource_class == ResourceClass::Srv && other.element &&
             !is_float(*other.element);
    };
    Sampler sampler = pipeline::kDefaultSampler;
    if (std::ranges::any_of(module_.declarations, holds_integers) ||
        std::ranges::any_of(module_.heap, holds_integers)) {
      sampler.min_filter = sampler.mag_filter = Filter::Point;
    }
    if (declared.compares) {
      sampler.reduction = Reduction::Comparison;
      sampler.comparison = ComparisonFunction::LessEqual;
    }
    return sampler;
  }

  void add_samplers(const Declaration& declared, bool in_heap) {
    std::optional<pipeline::SamplerIndex> index;
    const std::uint32_t count = std::min(declared.count.value_or(kLongestArray), kLongestArray);
    for (std::uint32_t i = 0; i < count; ++i) {
      const program::Register place{ResourceClass::Sampler, declared.first.space,
                                    declared.first.number + i};
      const auto& fixed = module_.program.static_samplers;
      if (in_heap ? !sampler_heap_.insert(place.number).second
                  : std::ranges::count(fixed, place, &program::StaticSampler::place) != 0) {
        continue;
      }
      if (!index) {
        const std::string name = unique_name(
            is_plain(declared.name) ? declared.name : fmt::format("Sampler{}", place.number));
        index = append<pipeline::SamplerIndex>(pipeline_.samplers,
                                               pipeline::NamedSampler{name, sampler_for(declared)});
      }
      samplers_.push_back(
          {.type = pipeline::kSampler, .place = pipeline::InHeap{place.number}, .sampler = index});
      if (!in_heap) samplers_.back().place = pipeline::AtRegister{place.space, place.number};
    }
  }

  pipeline::Elements add_data(pipeline::Buffer buffer, const program::SignatureElement& element) {
    buffer.name = unique_name(is_plain(element.name()) ? element.name() : "Data");
    return {append<pipeline::BufferIndex>(pipeline_.buffers, std::move(buffer))};
  }

  static pipeline::Buffer blank_elements(const program::SignatureElement& element) {
    return {.format = pipeline::number_format(pipeline::held_as(element)),
            .channels = element.columns,
            .size = std::uint64_t{4} * element.columns * kElements};
  }

  pipeline::Input input_for(const program::SignatureElement& element) {
    pipeline::Input input{.semantic = element.name()};
    if (module_.program.stage == program::ShaderStage::Pixel &&
        pipeline::is_interpolated(element)) {
      pipeline::Ramp ramp{{0, 0, 1, 1}, {1, 0, 1, 1}, {0, 1, 1, 1}};
      for (auto* corner : {&ramp.top_left, &ramp.top_right, &ramp.bottom_left})
        corner->resize(element.columns);
      input.source = ramp;
      return input;
    }
    pipeline::Buffer buffer = blank_elements(element);
    buffer.source = small_numbers(buffer.format, pipeline_.buffers.size() + 1, -1);
    input.source = add_data(std::move(buffer), element);
    return input;
  }

  void add_draw(pipeline::Dispatch& dispatch) {
    const program::Program& program = module_.program;
    const bool has_pixels = program.stage == program::ShaderStage::Pixel;
    const auto signatures = std::make_shared<pipeline::Signatures>();
    const std::vector<bool> needed = pipeline::inputs_to_give(program);
    for (std::size_t i = 0; i < needed.size(); ++i) {
      if (needed[i]) signatures->inputs.push_back(input_for(program.inputs[i]));
    }
    for (const program::SignatureElement& element : program.outputs) {
      if (element.belongs_to_system) continue;
      const pipeline::Buffer buffer =
          has_pixels ? blank_texture(pipeline::held_as(element), element.columns,
                                     TextureDimension::Texture2D)
                     : blank_elements(element);
      signatures->outputs.push_back(
          {.semantic = element.name(), .place = add_data(buffer, element)});
    }
    if (!has_pixels) dispatch.vertices = kElements;
    if (has_pixels && signatures->outputs.empty()) dispatch.rectangle = {0, 0, kSide, kSide};
    dispatch.signatures = signatures;
  }

  void add_to_heap(const Declaration& use, std::uint32_t index, std::uint32_t count) {
    add(use, fmt::format("Heap{}", index), count, {.place = pipeline::InHeap{index}});
  }

  void add_to_free_slots(const Declaration& use) {
    comment_on_next_buffer("The shader computes this index: bind each one that it can reach.\n");
    for (std::uint32_t index = 0, left = kLongestArray; left > 0; ++index) {
      std::uint32_t count = 0;
      while (count < left && heap_.insert(index + count).second) ++count;
      if (count > 0) add_to_heap(use, index, count);
      index += count;
      left -= count;
    }
  }

  void add(const Declaration& declared, const std::string& fallback_name, std::uint32_t count,
           pipeline::Resource resource) {
    pipeline::Buffer buffer = zeros_for(module_, declared);
    buffer.array_size = std::max(count, 1U);
    if (declared.kind == ResourceKind::Texture) {
      if (declared.first.resource_class == ResourceClass::Srv) {
        buffer.source = small_numbers(buffer.format, pipeline_.buffers.size() + 1, 0);
      }
    } else if (declared.range) {
      vary(buffer, declared, uses_[index_of(*declared.range)], pipeline_.buffers.size() + 1);
    }
    buffer.name = unique_name(is_plain(declared.name) ? declared.name : fallback_name);
    if (declared.kind == ResourceKind::Typed && !declared.channels) {
      comment_on_next_buffer("The shader does not give its channels.\n");
    }
    resource.buffer = append<pipeline::BufferIndex>(pipeline_.buffers, std::move(buffer));
    resource.type = type_of(declared);
    resource.has_counter = declared.has_counter;
    resources_.push_back(std::move(resource));
  }

  const dxil::Module& module_;
  std::vector<Use> uses_;
  std::set<std::uint32_t> heap_;
  std::set<std::uint32_t> sampler_heap_;
  std::set<std::string> names_;
  pipeline::Pipeline pipeline_;
  pipeline::Comments comments_;
  std::vector<pipeline::Resource> resources_;
  std::vector<pipeline::Resource> samplers_;  // Direct3D keeps them in tables of their own.
};

}  // namespace

std::string starter_pipeline(const dxil::Module& module) {
  return Starter(module).text();
}

}  // namespace tilecheck::inspect
