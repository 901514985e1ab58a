#include <array>

#include "caps/table_text.h"
#include "inspect/uses.h"
#include "inspect/write.h"
#include "pipeline/sampler.h"
#include "support/json.h"
#include "support/overloaded.h"

namespace tilecheck::inspect {
namespace {

using dxil::Declaration;
using json::Json;
using json::or_null;
using program::RootParameter;

constexpr int kFormatVersion = 1;

template <typename T>
Json name_or_null(const std::optional<T>& value) {
  return value ? Json(name(*value)) : Json();
}

Json constant(const dxil::ConstantMember& member) {
  Json json = {{"name", member.name},
               {"type", name(member.type)},
               {"offset", member.offset},
               {"shape", Json::array()},
               {"strides", Json::array()}};
  for (const auto& [length, stride] : member.axes) {
    json["shape"].push_back(length);
    json["strides"].push_back(stride);
  }
  return json;
}

Json resource(Json json, const Declaration& declaration) {
  using enum program::ResourceKind;
  json["type"] = declaration.type;
  if (declaration.kind == Constant) json["size"] = declaration.size;
  if (declaration.constants) {
    json["constants"] = Json::array();
    for (const auto& member : *declaration.constants) json["constants"].push_back(constant(member));
  }
  if (declaration.kind == Structured) {
    json["stride"] = declaration.size;
    json["has_counter"] = declaration.has_counter;
  }
  if (declaration.element) json["element"] = name(*declaration.element);
  if (declaration.channels) json["channels"] = *declaration.channels;
  return json;
}

Json place(const program::Register& at) {
  return {{"class", std::string(1, register_letter(at.resource_class))},
          {"register", at.number},
          {"space", at.space}};
}

Json root_parameter(const RootParameter& parameter) {
  constexpr std::array kKinds = {"table", "constants", "descriptor"};
  Json json = {{"kind", kKinds[index_of(parameter.kind)]}};
  if (parameter.kind != RootParameter::Kind::Table) {
    json.update(place(parameter.place));
    if (parameter.kind == RootParameter::Kind::Constants) json["count"] = parameter.words;
    return json;
  }
  json["ranges"] = Json::array();
  for (const auto& [first, count, offset] : parameter.ranges) {
    json["ranges"].push_back(place(first));
    json["ranges"].back().update({{"count", or_null(count)}, {"offset", offset}});
  }
  return json;
}

Json signature(const std::vector<program::SignatureElement>& elements) {
  Json list = Json::array();
  for (const program::SignatureElement& element : elements) {
    list.push_back({{"semantic", element.semantic},
                    {"index", element.index},
                    {"element", name(element.type)},
                    {"channels", element.columns},
                    {"system_value", element.belongs_to_system}});
  }
  return list;
}

template <typename MultiplyQuery>
Json product(std::string_view operation, const MultiplyQuery& query) {
  return {{"operation", operation},   {"a", name(query.types.a)},
          {"b", name(query.types.b)}, {"accumulator", name(query.types.accumulator)},
          {"m", query.shape.m},       {"k", query.shape.k},
          {"n", query.shape.n},       {"wave_size", query.wave_size}};
}

// The words are those of a profile's capabilities.
Json query_fields(const caps::Requirement& requirement) {
  return std::visit(
      Overloaded{
          [](const caps::ConstructionQuery& q) -> Json {
            return {{"operation", "construction"}, {"type", name(q.matrix.component)},
                    {"use", name(q.matrix.use)},   {"scope", name(q.matrix.scope)},
                    {"rows", q.matrix.shape.rows}, {"columns", q.matrix.shape.columns},
                    {"wave_size", q.wave_size},    {"group_size", q.group_size}};
          },
          [](const caps::WaveMultiplyQuery& q) { return product("wave_multiply", q); },
          [](const caps::ThreadGroupMultiplyQuery& q) {
            Json json = product("thread_group_multiply", q);
            json["group_size"] = q.group_size;
            return json;
          },
          [&](const caps::VectorMatrixQuery& q) -> Json {
            return {{"operation", "vector_matrix"}, {"vector", name(q.vector)},
                    {"matrix", name(q.matrix)},     {"bias", name_or_null(q.bias)},
                    {"result", name(q.result)},     {"layout", name_or_null(requirement.layout)}};
          },
          [](const caps::OuterProductQuery& q) -> Json {
            return {{"operation", "outer_product"},
                    {"input", name(q.input)},
                    {"result", name(q.result)}};
          },
          [](const caps::AccumulateStoreQuery& q) -> Json {
            return {{"operation", "accumulate_store"},
                    {"type", name(q.type)},
                    {"destination", caps::Vocabulary<caps::Destination>::word(q.destination)},
                    {"scope", name(q.scope)}};
          },
      },
      requirement.query);
}

void add_shader(Json& json, const dxil::Module& module) {
  const program::Program& program = module.program;
  json["stage"] = module.stage;
  json["shader_model"] = module.shader_model;
  json["entry_point"] = module.entry_point;
  json["compiler"] = module.compiler;
  json["dialect"] = name_or_null(module.dialect);
  json["unsupported"] = or_null(module.unsupported);
  json["threads"] = module.has_groups ? Json(program.threads) : Json();
  json["group_shared_bytes"] = caps::group_shared_bytes(program);
  json["group_shared_limit"] = or_null(module.group_shared_limit);
  json["wave_size"] = nullptr;
  if (const auto& range = program.wave_size) {
    json["wave_size"] = {
        {"min", range->min}, {"max", range->max}, {"preferred", or_null(range->preferred)}};
  }

  const std::vector<Use> uses = uses_of(program);
  json["bindings"] = Json::array();
  for (const Declaration& declared : module.declarations) {
    Json binding = {{"name", declared.name}};
    binding.update(place(declared.first));
    binding["count"] = or_null(declared.count);
    if (declared.kind == program::ResourceKind::Raw ||
        declared.kind == program::ResourceKind::Structured) {
      binding["accessed_as"] = Json::array();
      for (const ComponentType type : uses[index_of(*declared.range)].accessed_as) {
        binding["accessed_as"].push_back(name(type));
      }
    }
    json["bindings"].push_back(resource(std::move(binding), declared));
  }
  json["heap"] = Json::array();
  for (const Declaration& use : module.heap) {
    json["heap"].push_back(resource({{"index", use.count ? Json(use.first.number) : Json()}}, use));
  }
  json["root_signature"] = program.root_signature ? Json::array() : Json();
  for (const auto& parameter : program.root_signature.value_or(std::vector<RootParameter>())) {
    json["root_signature"].push_back(root_parameter(parameter));
  }
  json["static_samplers"] = Json::array();
  for (const auto& [at, sampler] : program.static_samplers) {
    json["static_samplers"].push_back(place(at));
    json["static_samplers"].back()["state"] = pipeline::write_sampler(sampler).keys;
  }
  json["inputs"] = signature(program.inputs);
  json["outputs"] = signature(program.outputs);
}

void add_needs(Json& json, const Needs& needs) {
  constexpr std::array kTier1Words = {"guaranteed", "types_only", "optional"};
  json["uses_linalg"] = needs.uses_linalg;
  json["queries"] = Json::array();
  for (const Need& need : needs.queries) {
    for (const caps::Requirement& requirement : need.asked) {
      Json query = query_fields(requirement);
      query["text"] = describe(requirement);
      query["tier1"] = kTier1Words[index_of(need.tier1)];
      if (!need.remark.empty()) query["remark"] = need.remark;
      json["queries"].push_back(std::move(query));
    }
  }
  json["tier1"] = {{"guaranteed", needs.beyond_tier1.empty()}, {"reasons", needs.beyond_tier1}};
  json["profiles"] = Json::array();
  for (const auto& [profile, wave_size, missing] : needs.profiles) {
    json["profiles"].push_back({{"name", profile},
                                {"runs", wave_size.has_value()},
                                {"wave_size", or_null(wave_size)},
                                {"missing", missing}});
  }
}

}  // namespace

std::string as_json(std::string_view file, const dxil::Module& module, const Needs& needs,
                    std::span<const std::string> warnings) {
  Json json = {{"format_version", kFormatVersion}, {"file", file}};
  add_shader(json, module);
  add_needs(json, needs);
  json["warnings"] = std::vector(warnings.begin(), warnings.end());
  return json::for_output(json);
}

}  // namespace tilecheck::inspect
