#include "pipeline/pipeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "pipeline/limits.h"
#include "pipeline/read_buffer.h"
#include "pipeline/read_rule.h"
#include "pipeline/sampler.h"
#include "spec/limits.h"
#include "support/choices.h"
#include "support/error.h"
#include "support/files.h"
#include "support/ids.h"

namespace tilecheck::pipeline {
namespace {

using program::ResourceKind;
using program::ShaderStage;
using yaml::Node;
using yaml::words;
using ParameterKind = program::RootParameter::Kind;

ResourceType read_type(const Node& node) {
  const auto has = [&](std::string_view part) {
    return node.text().find(part) != std::string::npos;
  };
  const std::string kind = "the resource kind " + yaml::excerpt(node.text());
  if (has("Texture2DMS")) unsupported(node, fmt::format("multisampling ({})", kind));
  if (has("SampledTexture") || has("Feedback") || has("AccelerationStructure")) {
    unsupported(node, kind);
  }
  static const std::vector<ResourceType> types = resource_types();
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    all.reserve(types.size());
    for (const ResourceType type : types) all.push_back(name(type));
    return all;
  }();
  return types[node.choice("resource kind",
                           std::vector<std::string_view>(names.begin(), names.end()))];
}

ShaderStage read_stage(const Node& node) {
  constexpr auto kStages =
      words("Compute", "Vertex", "Pixel", "Hull", "Domain", "Geometry", "Amplification", "Mesh",
            "RayGeneration", "Miss", "ClosestHit", "AnyHit", "Intersection", "Callable");
  const std::size_t stage = node.choice("stage", kStages);
  if (stage > index_of(ShaderStage::Pixel)) {
    unsupported(node, fmt::format("the {} stage", kStages[stage]));
  }
  return static_cast<ShaderStage>(stage);
}

std::array<std::uint32_t, 3> read_groups(const Node& node) {
  const std::vector<Node> items = node.items();
  if (items.size() != 3) node.refuse("DispatchGroupCount needs three numbers: [x, y, z]");
  return {items[0].uint32(0, kMaxGroupsPerAxis), items[1].uint32(0, kMaxGroupsPerAxis),
          items[2].uint32(0, kMaxGroupsPerAxis)};
}

// How many times the shader runs, for which each stage has a key of its own.
void read_size(const Node& node, Dispatch& dispatch) {
  const auto key_of = [&](ShaderStage stage, std::string_view key) {
    const auto given = node.find(key);
    if (given && dispatch.stage != stage) {
      given->refuse(fmt::format("{} is for a {} shader, and this is a {} shader", key, name(stage),
                                name(dispatch.stage)));
    }
    return given;
  };
  if (const auto groups = key_of(ShaderStage::Compute, "DispatchGroupCount")) {
    dispatch.groups = read_groups(*groups);
  }
  if (const auto count = key_of(ShaderStage::Vertex, "VertexCount")) {
    dispatch.vertices = count->uint32(1, kMaxVertices);
  }
  if (const auto rectangle = key_of(ShaderStage::Pixel, "Rectangle")) {
    dispatch.rectangle = read_rectangle(*rectangle);
  }
}

class Reader {
 public:
  explicit Reader(std::filesystem::path folder) : folder_(std::move(folder)) {}

  Pipeline read(const Node& root) && {
    check_header(root);
    Dispatch base = read_shader(root["Shaders"]);
    read_buffers(root["Buffers"]);
    const auto steps = root.find("Steps");
    read_samplers(root.find("Samplers"));
    base.arguments = read_arguments(root);
    read_bindings(root, base);
    if (const auto parameters = root.find("DispatchParameters")) {
      parameters->allow_keys({"DispatchGroupCount", "VertexCount", "Rectangle"});
      read_size(*parameters, base);
      base.origin = parameters->origin();
    }
    if (steps) {
      read_steps(*steps, base);
    } else {
      pipeline_.steps.emplace_back(base);
    }
    for (const Node& result : items_up_to(root.find("Results"), kMaxResults)) read_result(result);
    return std::move(pipeline_);
  }

 private:
  static void check_header(const Node& root) {
    // First, because a newer file may well have keys that are unknown here.
    if (const auto version = root.find("TilecheckVersion");
        version && version->uint32(1) > kFormatVersion) {
      version->refuse(fmt::format(
          "this file has version {} of the format, and needs a newer tilecheck; this one reads {}",
          version->uint32(), kFormatVersion));
    }
    for (const std::string_view key : {"AccelerationStructures", "RayTracingPipelineConfig",
                                       "HitGroups", "ShaderBindingTable"}) {
      if (const auto node = root.find(key)) unsupported(*node, key);
    }
    // PushConstants, like every other Vulkan setting, does not apply to DXIL.
    root.allow_keys({"TilecheckVersion", "Shaders", "Buffers", "DescriptorSets", "Results",
                     "DispatchParameters", "RuntimeSettings", "PushConstants", "Steps", "Samplers",
                     "Bindings"});
  }

  Dispatch read_shader(const Node& list) {
    const std::vector<Node> shaders = list.items();
    std::set<ShaderStage> stages;
    for (const Node& shader : shaders) {
      shader.allow_keys({"Stage", "Entry", "SpecializationConstants", "GroupSharedRules"});
      stages.insert(read_stage(shader["Stage"]));
    }
    if (stages.contains(ShaderStage::Vertex) && stages.contains(ShaderStage::Pixel)) {
      throw Unavailable(fmt::format(
          "{}: a vertex shader with a pixel shader needs a rasteriser, which tilecheck does not "
          "have; run each on its own",
          list.origin()));
    }
    if (shaders.size() != 1) list.refuse("Shaders needs exactly one shader");
    if (const auto rules = shaders[0].find("GroupSharedRules")) {
      pipeline_.group_shared_rules =
          static_cast<GroupSharedRules>(rules->choice("rules", words("Current", "Preview")));
    }
    return {.origin = shaders[0].origin(),
            .entry_point = std::string(shaders[0]["Entry"].text()),
            .stage = *stages.begin()};
  }

  void read_samplers(const std::optional<Node>& list) {
    for (const Node& node : items_up_to(list, kMaxBuffers)) {
      const NamedSampler sampler{std::string(node["Name"].text()), read_sampler(node)};
      if (!samplers_.emplace(sampler.name, append<SamplerIndex>(pipeline_.samplers, sampler))
               .second) {
        node.refuse("there is already a sampler named " + yaml::excerpt(sampler.name));
      }
    }
  }

  void read_bindings(const Node& node, Dispatch& dispatch) {
    const auto bindings = node.find("Bindings");
    if (!bindings) return;
    if (dispatch.stage == ShaderStage::Compute) {
      bindings->refuse("Bindings is for a vertex or a pixel shader, and this is a compute shader");
    }
    const auto find = [this](const Node& name) -> std::pair<BufferIndex, const Buffer&> {
      const BufferIndex index = single_buffer_named(name);
      used_.insert(index);
      return {index, pipeline_.buffer(index)};
    };
    dispatch.signatures = std::make_shared<const Signatures>(read_signatures(*bindings, find));
  }

  void read_buffers(const Node& list) {
    std::uint64_t bytes = 0;
    std::uint64_t count = 0;
    for (const Node& node : list.items()) {
      Buffer buffer = read_buffer(node, folder_);
      bytes += buffer.size * buffer.array_size;
      count += buffer.array_size;
      if (bytes > kMaxTotalBytes || count > kMaxBuffers) {
        node.refuse(fmt::format("the buffers go past the limit of {} bytes or {} buffers in all",
                                kMaxTotalBytes, kMaxBuffers));
      }
      const auto [known, fresh] =
          by_name_.emplace(buffer.name, static_cast<BufferIndex>(pipeline_.buffers.size()));
      if (!fresh) {
        node.refuse(fmt::format("there is already a buffer named {}, at {}",
                                yaml::excerpt(buffer.name),
                                pipeline_.buffer(known->second).origin));
      }
      pipeline_.buffers.push_back(std::move(buffer));
    }
  }

  template <typename Index>
  static Index find_named(const std::map<std::string, Index, std::less<>>& by_name,
                          const Node& node, std::string_view what) {
    if (const auto found = by_name.find(node.text()); found != by_name.end()) return found->second;
    std::vector<std::string> names;
    names.reserve(by_name.size());
    for (const auto& [known, index] : by_name) names.push_back(yaml::shortened(known));
    node.refuse(unknown_choice(what, yaml::shortened(node.text()), names));
  }

  BufferIndex buffer_named(const Node& node) const { return find_named(by_name_, node, "buffer"); }

  BufferIndex single_buffer_named(const Node& node) const {
    const BufferIndex index = buffer_named(node);
    if (pipeline_.buffer(index).array_size != 1)
      node.refuse("an array of buffers cannot be used here");
    return index;
  }

  Resource read_view(const Node& node, BufferIndex index) const {
    Resource resource{.origin = node.origin(), .buffer = index};
    const Buffer& buffer = pipeline_.buffer(index);
    if (const auto kind = node.find("Kind")) resource.type = read_type(*kind);
    if (const auto offset = node.find("Offset")) resource.offset = offset->integer(0, UINT32_MAX);
    if (const auto length = node.find("Length")) resource.length = length->integer(0, UINT32_MAX);
    if (const auto first = node.find("FirstMip")) resource.first_mip = first->uint32();
    if (const auto mips = node.find("MipLevels")) resource.mips = mips->uint32(1);
    // An empty buffer is there to be sized by a conversion.
    if (buffer.size != 0 && resource.offset + resource.length.value_or(0) > buffer.size) {
      node.refuse(fmt::format("the view goes past the end of {}, which has {} bytes", buffer.name,
                              buffer.size));
    }
    return resource;
  }

  // Without a Kind, a name that both have is the buffer's.
  bool names_sampler(const Node& node) const {
    if (const auto kind = node.find("Kind")) return read_type(*kind) == kSampler;
    const std::string_view name = node["Name"].text();
    return samplers_.contains(name) && !by_name_.contains(name);
  }

  Resource read_resource(const Node& node) const {
    Resource resource{.origin = node.origin()};
    if (names_sampler(node)) {
      node.allow_keys(
          {"Name", "Kind", "DirectXBinding", "VulkanBinding", "HeapIndex", "ShaderName"});
      resource.type = kSampler;
      resource.sampler = find_named(samplers_, node["Name"], "sampler");
    } else {
      node.allow_keys({"Name", "Kind", "DirectXBinding", "VulkanBinding", "HeapIndex", "HasCounter",
                       "IsReserved", "TilesMapped", "ShaderName", "Offset", "Length", "FirstMip",
                       "MipLevels"});
      const auto reserved = node.find("IsReserved");
      if (node.find("TilesMapped") || (reserved && reserved->boolean())) {
        unsupported(node, "a sparse resource");
      }
      resource = read_view(node, buffer_named(node["Name"]));
      if (const auto counter = node.find("HasCounter")) resource.has_counter = counter->boolean();
    }
    if (const auto vulkan = node.find("VulkanBinding")) {
      vulkan->allow_keys({"Binding", "CounterBinding"});
    }

    const auto binding = node.find("DirectXBinding");
    const auto heap = node.find("HeapIndex");
    const auto shader_name = node.find("ShaderName");
    if (int{binding.has_value()} + int{heap.has_value()} + int{shader_name.has_value()} > 1) {
      node.refuse("a resource takes only one of DirectXBinding, HeapIndex and ShaderName");
    }
    const std::uint32_t last_start = UINT32_MAX - (pipeline_.descriptors_of(resource) - 1);
    if (binding) {
      binding->allow_keys({"Register", "Space"});
      resource.place =
          AtRegister{(*binding)["Space"].uint32(), (*binding)["Register"].uint32(0, last_start)};
    } else if (heap) {
      resource.place = InHeap{heap->uint32(0, last_start)};
    } else {
      resource.place = ByName{std::string(shader_name.value_or(node["Name"]).text())};
    }
    if ((binding || heap) && !resource.sampler) resource.type = read_type(node["Kind"]);
    return resource;
  }

  RootArgument read_root_argument(const Node& node) const {
    RootArgument argument{
        .origin = node.origin(),
        .kind = static_cast<ParameterKind>(node["Kind"].choice(
            "root parameter kind", words("DescriptorTable", "Constant", "RootDescriptor")))};
    if (argument.kind == ParameterKind::Table) {
      node.allow_keys({"Kind"});
    } else if (argument.kind == ParameterKind::Constants) {
      node.allow_keys({"Kind", "Name"});
      argument.resource = {.origin = node.origin(),
                           .buffer = single_buffer_named(node["Name"]),
                           .type = kConstantBuffer};
    } else {
      node.allow_keys({"Kind", "Resource"});
      const Node resource = node["Resource"];
      resource.allow_keys({"Name", "Kind", "Offset"});
      const ResourceKind kind = read_type(resource["Kind"]).kind;
      if (kind == ResourceKind::Typed || kind >= ResourceKind::Texture) {
        resource.refuse("a root descriptor cannot be a typed buffer, a texture or a sampler");
      }
      argument.resource = read_view(resource, single_buffer_named(resource["Name"]));
    }
    return argument;
  }

  std::shared_ptr<const Arguments> read_arguments(const Node& node) {
    const auto sets = node.find("DescriptorSets");
    Arguments arguments{.origin = sets.value_or(node).origin()};
    for (const Node& set : items_up_to(sets, kMaxBuffers)) {
      set.allow_keys({"Resources"});
      arguments.sets.emplace_back();
      for (const Node& resource : set["Resources"].items()) {
        if (++resources_ > kMaxBindings) {
          resource.refuse(
              fmt::format("there are more than the limit of {} bindings", kMaxBindings));
        }
        const Resource& read = arguments.sets.back().emplace_back(read_resource(resource));
        if (!read.sampler) used_.insert(read.buffer);
      }
    }
    if (const auto settings = node.find("RuntimeSettings")) {
      settings->allow_keys({"DirectX"});
      if (const auto directx = settings->find("DirectX")) read_root_arguments(*directx, arguments);
    }
    return std::make_shared<const Arguments>(std::move(arguments));
  }

  void read_root_arguments(const Node& node, Arguments& arguments) {
    constexpr std::uint32_t kMaxRootParameters = 64;  // Direct3D's own limit.
    node.allow_keys({"RootParameters"});
    std::size_t tables = 0;
    for (const Node& item : items_up_to(node.find("RootParameters"), kMaxRootParameters)) {
      const RootArgument& argument = arguments.root.emplace_back(read_root_argument(item));
      if (argument.kind == ParameterKind::Table) {
        ++tables;
      } else {
        used_.insert(argument.resource.buffer);
      }
    }
    if (!arguments.root.empty() && tables != arguments.sets.size()) {
      node.refuse(fmt::format("there are {} descriptor sets, but {} DescriptorTable parameters",
                              arguments.sets.size(), tables));
    }
  }

  void read_steps(const Node& list, const Dispatch& base) {
    const std::vector<Node> steps = items_up_to(list, kMaxSteps);
    if (steps.empty()) list.refuse("Steps is empty");
    for (const Node& step : steps) read_step(step, base);
  }

  void require_room(const Node& node, std::uint64_t more_steps) const {
    if (pipeline_.steps.size() + more_steps <= kMaxRepeatedSteps) return;
    node.refuse(fmt::format("with every Repeat unrolled there are more than the limit of {} steps",
                            kMaxRepeatedSteps));
  }

  void read_repeat(const Node& node, const Dispatch& base) {
    node.allow_keys({"Count", "Steps"});
    const std::uint32_t count = node["Count"].uint32(1);
    std::vector<Step>& steps = pipeline_.steps;
    const std::size_t first = steps.size();
    read_steps(node["Steps"], base);
    const std::uint64_t copies = std::uint64_t{count - 1} * (steps.size() - first);
    require_room(node, copies);
    for (std::size_t i = first; i < first + copies; ++i) steps.push_back(steps[i]);
  }

  void read_step(const Node& node, const Dispatch& base) {
    node.allow_keys({"Dispatch", "ConvertLayout", "Repeat"});
    const auto dispatch = node.find("Dispatch");
    const auto conversion = node.find("ConvertLayout");
    const auto repeat = node.find("Repeat");
    if (int{dispatch.has_value()} + int{conversion.has_value()} + int{repeat.has_value()} != 1) {
      node.refuse("a step is either one Dispatch, one ConvertLayout or one Repeat");
    }
    if (repeat) return read_repeat(*repeat, base);
    require_room(node, 1);
    if (conversion) {
      const LayoutConversion step = read_conversion(*conversion);
      used_.insert({step.from.buffer, step.to.buffer});
      converted_into_.insert(step.to.buffer);
      pipeline_.steps.emplace_back(step);
      return;
    }
    Dispatch step = base;
    step.origin = node.origin();
    if (dispatch->kind() != yaml::Kind::Null) {
      dispatch->allow_keys({"DispatchGroupCount", "Shader", "Entry", "DescriptorSets",
                            "RuntimeSettings", "Stage", "Bindings", "VertexCount", "Rectangle"});
      if (const auto stage = dispatch->find("Stage")) step.stage = read_stage(*stage);
      if (step.stage != base.stage) step.signatures = nullptr;
      read_size(*dispatch, step);
      read_bindings(*dispatch, step);
      if (const auto shader = dispatch->find("Shader")) step.shader = folder_ / shader->text();
      if (const auto entry = dispatch->find("Entry")) step.entry_point = entry->text();
      if (dispatch->find("DescriptorSets") || dispatch->find("RuntimeSettings")) {
        step.arguments = read_arguments(*dispatch);
      }
    }
    pipeline_.steps.emplace_back(std::move(step));
  }

  MatrixPlace read_matrix_place(const Node& node, ComponentType type, Shape shape) const {
    node.allow_keys({"Name", "Layout", "Offset", "Stride"});
    constexpr std::array kLayouts = {MatrixLayout::RowMajor, MatrixLayout::ColMajor,
                                     MatrixLayout::MulOptimal, MatrixLayout::OuterProductOptimal};
    MatrixPlace place{
        .buffer = single_buffer_named(node["Name"]),
        .layout = kLayouts[node["Layout"].choice(
            "layout", words("RowMajor", "ColMajor", "MulOptimal", "OuterProductOptimal"))]};
    if (const auto offset = node.find("Offset")) place.offset = offset->integer(0, kMaxBufferBytes);
    const auto stride = node.find("Stride");
    if (is_optimal(place.layout)) {
      if (stride && stride->uint32() != 0) stride->refuse("an optimal layout has no stride");
      return place;
    }
    const Shape stored = place.layout == MatrixLayout::RowMajor ? shape : shape.transposed();
    const std::uint32_t line = stored.columns * size_of(type);
    place.stride = stride ? stride->uint32(line) : line;
    const std::uint64_t end = place.offset + std::uint64_t{place.stride} * (stored.rows - 1) + line;
    if (const Buffer& buffer = pipeline_.buffer(place.buffer); end > buffer.size) {
      node.refuse(fmt::format("the matrix ends at byte {}, but {} has only {}", end, buffer.name,
                              buffer.size));
    }
    return place;
  }

  LayoutConversion read_conversion(const Node& node) const {
    node.allow_keys({"Format", "Rows", "Columns", "From", "To"});
    const ComponentType type = component_of(read_format(node["Format"]));
    const Shape shape{node["Rows"].uint32(1, kMaxMatrixSide),
                      node["Columns"].uint32(1, kMaxMatrixSide)};
    return {type, shape, read_matrix_place(node["From"], type, shape),
            read_matrix_place(node["To"], type, shape)};
  }

  void refuse_if_it_cannot_fail(const Node& node, const Result& result) const {
    const auto refuse = [&](std::string_view reason) {
      node.refuse(
          fmt::format("the result {} tests nothing: {}", yaml::excerpt(result.label), reason));
    };
    const std::string actual = yaml::excerpt(pipeline_.buffer(result.actual).name);
    const std::string expected = yaml::excerpt(pipeline_.buffer(result.expected).name);
    // Listed elements are held to their own values, whatever Expected is.
    const auto* alternatives = std::get_if<AlternativesRule>(&result.rule);
    if (result.actual == result.expected &&
        (alternatives == nullptr || alternatives->elements.empty())) {
      refuse(fmt::format("it compares {} with itself", actual));
    }
    const auto stays_empty = [&](BufferIndex index) {
      return pipeline_.buffer(index).size == 0 && !converted_into_.contains(index);
    };
    if (result.length == 0U || (stays_empty(result.actual) && stays_empty(result.expected))) {
      refuse("it compares 0 bytes");
    }
    if (!used_.contains(result.actual) && !used_.contains(result.expected)) {
      refuse(fmt::format("no step uses {} or {}", actual, expected));
    }
  }

  void read_result(const Node& node) {
    node.allow_keys({"Result", "Rule", "Actual", "Expected", "ULPT", "Epsilon", "DenormMode",
                     "ZeroTolerance", "RelativeTolerance", "AbsoluteTolerance", "EqualNaN",
                     "Elements", "Length", "MinPSNR"});
    Result result{.origin = node.origin(),
                  .label = std::string(node["Result"].text()),
                  .actual = buffer_named(node["Actual"]),
                  .expected = buffer_named(node["Expected"])};
    if (const auto length = node.find("Length")) {
      result.length = length->integer(0, pipeline_.buffer(result.expected).size);
    }
    result.rule = read_rule(node, result, pipeline_);
    refuse_if_it_cannot_fail(node, result);
    pipeline_.results.push_back(std::move(result));
  }

  std::filesystem::path folder_;
  Pipeline pipeline_;
  std::map<std::string, BufferIndex, std::less<>> by_name_;
  std::map<std::string, SamplerIndex, std::less<>> samplers_;
  std::set<BufferIndex> used_;
  std::set<BufferIndex> converted_into_;
  std::uint32_t resources_ = 0;
};

}  // namespace

Pipeline parse_pipeline(const std::string& text, const std::filesystem::path& file) {
  const yaml::Document document = yaml::parse(text, file.string());
  return Reader(file.parent_path()).read(Node(document));
}

Pipeline read_pipeline(const std::filesystem::path& file) {
  // CR ends a line of YAML, but not to the parser: a comment would hide the lines after it.
  return parse_pipeline(with_line_feeds(read_text_file(file, kMaxFileBytes)), file);
}

}  // namespace tilecheck::pipeline
