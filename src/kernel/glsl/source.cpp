#include "kernel/glsl/source.h"

#include "support/add_once.h"
#include "support/bytes.h"
#include "support/ids.h"

namespace tilecheck::kernel::glsl {
namespace {

// Unrolling a conversion costs a driver seconds, and tests nothing.
constexpr std::uint32_t kMostUnrolled = 2;

}  // namespace

const Variable& Source::variable(VariableId id) const {
  return kernel_.variables[index_of(id)];
}

void Source::add_line(std::string_view text) {
  body_.append(2 * depth_, ' ').append(text).push_back('\n');
}

void Source::block(std::string_view head, const std::function<void()>& body) {
  line("{}{}{{", head, head.empty() ? "" : " ");
  ++depth_;
  body();
  --depth_;
  add_line("}");
}

void Source::when(std::string_view condition, const std::function<void()>& then,
                  const std::function<void()>& otherwise) {
  if (condition.empty()) {
    then();
    return;
  }
  block(fmt::format("if ({})", condition), [&] {
    then();
    if (!otherwise) return;
    --depth_;
    add_line("} else {");
    ++depth_;
    otherwise();
  });
}

void Source::for_each(std::uint32_t count, std::string_view statement) {
  line("{}for (uint i_ = 0u; i_ < {}u; ++i_) {};", count > kMostUnrolled ? "[[dont_unroll]] " : "",
       count, statement);
}

void Source::for_each_unrolled(std::uint32_t count, std::string_view statement) {
  line("[[unroll]] for (uint i_ = 0u; i_ < {}u; ++i_) {};", count, statement);
}

void Source::require(std::string_view extension) {
  extensions_.emplace(extension);
}

void Source::define(std::string text) {
  add_once(definitions_, std::move(text));
}

void Source::at_start(std::string statement) {
  add_once(start_, std::move(statement));
}

std::string Source::scalar_type(ComponentType type) {
  using enum ComponentType;
  if (is_fp8(type)) return "uint8_t";
  return type == BFloat16 ? "uint16_t" : driver_type(type);
}

std::string Source::driver_type(ComponentType type) {
  using enum ComponentType;
  if (is_float(type) && type != F16 && type != F32 && !among(target_.extra_floats, type)) {
    refuse("the driver has no {} type", spec_name(type));
  }
  switch (type) {
    case I32: return "int";
    case U32: return "uint";
    case F16: return "float16_t";
    case F32: return "float";
    case F64: return "double";
    case BFloat16: require("GL_EXT_bfloat16"); return "bfloat16_t";
    case E4M3FN: require("GL_EXT_float_e4m3"); return "floate4m3_t";
    case E5M2: require("GL_EXT_float_e5m2"); return "floate5m2_t";
    default: return fmt::format("{}int{}_t", is_unsigned(type) ? "u" : "", 8 * size_of(type));
  }
}

std::string Source::matrix_type(const MatrixType& type) {
  if (!target_.has_matrix(type, kernel_.group_size)) {
    refuse("the driver lists no cooperative matrix for {} in a group of {}", describe(type),
           kernel_.group_size);
  }
  if (kernel_.group_size % kernel_.wave_size != 0) {
    refuse(
        "cooperative matrices need whole waves (VUID-VkPipelineShaderStageCreateInfo-module-"
        "08987), and the group has {} threads in waves of {}",
        kernel_.group_size, kernel_.wave_size);
  }
  require("GL_KHR_cooperative_matrix");
  return fmt::format("coopmat<{}, gl_Scope{}, {}, {}, gl_MatrixUse{}>", driver_type(type.component),
                     type.scope == MatrixScope::Wave ? "Subgroup" : "Workgroup", type.shape.rows,
                     type.shape.columns, spec_name(type.use));
}

void Source::declare_view(std::size_t binding, bool writable, std::string_view array,
                          std::string_view type) {
  views_[{binding, std::string(array)}] =
      fmt::format("layout(binding = {}) {} buffer Block_{} {{ {} {}[]; }};", binding,
                  writable ? "ALIASED coherent" : "readonly", array, type, array);
}

std::string Source::view(BufferId buffer, std::string_view element, std::string_view type) {
  const Buffer& declared = kernel_.buffers[index_of(buffer)];
  std::string array = fmt::format("{}_as_{}", declared.name, element);
  declare_view(index_of(buffer), declared.writable, array, type);
  return array;
}

std::string Source::view(BufferId buffer, ComponentType element) {
  return view(buffer, name(element), scalar_type(element));
}

std::string Source::within(BufferId buffer, std::string_view offset, std::string_view bytes) {
  if (!kernel_.needs_bounds_checks) return {};
  emulate("bounds checks");
  return fmt::format("uint64_t({}) + {} <= {}_bytes_", offset, bytes,
                     kernel_.buffers[index_of(buffer)].name);
}

std::string Source::reserve_scratch(MatrixScope scope, std::uint32_t bytes) {
  std::uint32_t& reserved = scratch_bytes_[scope];
  reserved = std::max(reserved, round_up(bytes, kMatrixRowAlignment));
  return fmt::format("{}_scratch_", name(scope));
}

std::string Source::scratch_view(ComponentType element) {
  std::string array = fmt::format("scratch_{}_", name(element));
  declare_view(kernel_.buffers.size(), true, array, scalar_type(element));
  return array;
}

std::string Source::push_constants() const {
  std::string members;
  for (const std::string& parameter : kernel_.parameters) {
    members += fmt::format("  uint {};\n", parameter);
  }
  if (kernel_.needs_bounds_checks) {
    for (const Buffer& buffer : kernel_.buffers) {
      members += fmt::format("  uint {}_bytes_;\n", buffer.name);
    }
  }
  if (members.empty()) return {};
  return fmt::format("layout(push_constant) uniform Parameters_ {{\n{}}};\n", members);
}

// A group's scratch memory is its own part, then one part for each of its waves.
std::uint32_t Source::lay_out_scratch() {
  const std::uint32_t group = scratch_bytes_[MatrixScope::ThreadGroup];
  const std::uint32_t wave = scratch_bytes_[MatrixScope::Wave];
  const std::uint32_t total = group + wave * divide_up(kernel_.group_size, kernel_.wave_size);
  if (total != 0)
    at_start(fmt::format("const uint group_scratch_ = gl_WorkGroupID.x * {}u;", total));
  if (wave != 0) {
    at_start(fmt::format("const uint wave_scratch_ = group_scratch_ + {}u + gl_SubgroupID * {}u;",
                         group, wave));
  }
  return total;
}

GlslShader Source::finish() {
  const std::uint32_t scratch = lay_out_scratch();
  for (const char* extension :
       {"GL_EXT_control_flow_attributes", "GL_EXT_maximal_reconvergence",
        "GL_EXT_shader_explicit_arithmetic_types", "GL_EXT_spirv_intrinsics",
        "GL_KHR_memory_scope_semantics", "GL_KHR_shader_subgroup_basic"}) {
    require(extension);
  }
  std::string text = "#version 460\n#pragma use_vulkan_memory_model\n";
  for (const std::string& extension : extensions_) {
    text += fmt::format("#extension {} : require\n", extension);
  }
  text += fmt::format(
      "\n// The pipeline requires subgroups of {}.\nlayout(local_size_x = {}) in;\n{}\n"
      "#define ALIASED spirv_decorate(20)  // Several arrays may view one buffer.\n",
      kernel_.wave_size, kernel_.group_size, push_constants());
  for (const auto& [place, declaration] : views_) text += declaration + '\n';
  for (const std::string& definition : definitions_) text += '\n' + definition + '\n';
  text += "\nvoid main() [[maximally_reconverges]] {\n";
  for (const std::string& statement : start_) text += "  " + statement + '\n';
  return {.text = text + body_ + "}\n",
          .emulated = {emulated_.begin(), emulated_.end()},
          .scratch_bytes_per_group = scratch,
          .view_alignment = view_alignment_};
}

}  // namespace tilecheck::kernel::glsl
