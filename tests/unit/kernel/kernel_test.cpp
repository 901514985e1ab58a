#include <gmock/gmock.h>

#include <functional>
#include <stdexcept>

#include "kernel/builder.h"
#include "kernel/hlsl.h"
#include "kernel/lower.h"

namespace tilecheck::kernel {
namespace {

using enum ComponentType;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

constexpr MatrixType kTile{F32, {16, 16}, MatrixUse::Accumulator, MatrixScope::Wave};
constexpr MatrixType kLayer{I8, {4, 8}, MatrixUse::A, MatrixScope::Thread};

struct Shader : Builder {
  Shader() : Builder(32, 64) {}

  BufferId in = read_only_buffer("source");
  BufferId out = writable_buffer("results");
};

using Body = std::function<void(Shader&)>;

Kernel build(const Body& body) {
  Shader shader;
  body(shader);
  return shader.finish();
}

std::string refusal(const Body& body) {
  try {
    build(body);
  } catch (const std::logic_error& error) {
    return error.what();
  }
  return "accepted";
}

program::Instruction only(const program::Program& program, program::Op op) {
  std::vector<program::Instruction> found;
  for (const auto& block : program.blocks) {
    for (const auto& instruction : block.instructions) {
      if (instruction.op == op) found.push_back(instruction);
    }
  }
  EXPECT_EQ(found.size(), 1U);
  return found.at(0);
}

TEST(Builder, RefusesWhatTheProposalForbids) {
  const std::vector<std::pair<const char*, Body>> illegal = {
      {"K is out of range", [](Shader& k) { k.splat("m", {F16, {16, 3}, MatrixUse::A}, 0); }},
      {"K is out of range", [](Shader& k) { k.splat("m", {F16, {129, 4}, MatrixUse::B}, 0); }},
      {"start is misaligned", [](Shader& k) { k.load_matrix("m", kTile, {k.in, 64, 64}); }},
      {"multiple of 16", [](Shader& k) { k.load_matrix("m", kTile, {k.in, 0, 72}); }},
      {"from a read-only buffer", [](Shader& k) { k.load_matrix("m", kLayer, {k.out, 0, 16}); }},
      {"needs Thread scope",
       [](Shader& k) { k.load_matrix("m", kTile, {k.in, 0, 0, MatrixLayout::MulOptimal}); }},
      {"constant stride 0",
       [](Shader& k) {
         k.load_matrix("m", kLayer, {k.in, 0, k.parameter("p"), MatrixLayout::MulOptimal});
       }},
      {"is read-only", [](Shader& k) { k.store_matrix(k.splat("m", kTile, 0), {k.in, 0, 64}); }},
      {"native component type", [](Shader& k) { k.length("n", k.splat("m", {I8, {8, 8}}, 0)); }},
      {"agree on K",
       [](Shader& k) {
         k.multiply("c", F16, k.splat("a", {F16, {8, 16}, MatrixUse::A}, 0),
                    k.splat("b", {F16, {8, 16}, MatrixUse::B}, 0));
       }},
      {"or integers",
       [](Shader& k) { k.load_matrix("m", kTile, {k.shared_array({"s", F16, 1, 512}), 0, 16}); }},
      {"or is packed",
       [](Shader& k) {
         k.interlocked_accumulate(k.splat("m", kTile, 1),
                                  {k.shared_array({"s", U16, 1, 512}), 0, 16});
       }},
      {"32 KiB", [](Shader& k) { k.shared_array({"s", F64, 1, 4097}); }},
      {"one type", [](Shader& k) { k.declare("x", constant(I32, 1) + 1); }},
      {"exact in its type", [](Shader& k) { k.declare("x", constant(F16, 2049)); }},
      {"exact in its type", [](Shader& k) { k.declare("x", constant(I16, 32768)); }},
      {"outside its block",
       [](Shader& k) {
         Expr leaked = 0;
         k.loop("i", 0, 4, 1, [&](const Expr& i) { leaked = i + 1; });
         k.store(k.out, 0, leaked);
       }},
  };
  for (const auto& [rule, body] : illegal) EXPECT_THAT(refusal(body), HasSubstr(rule));
}

TEST(Builder, MakesNamesThatBothLanguagesAccept) {
  const Kernel kernel = build([](Shader& k) {
    for (const char* name : {"x", "X", "x_2", "input", "float4", "f16vec2", "source", "matrix1"}) {
      k.declare(name, 0);
    }
  });
  std::vector<std::string> names;
  names.reserve(kernel.variables.size());
  for (const Variable& variable : kernel.variables) names.push_back(variable.name);
  EXPECT_THAT(names, ElementsAre("x", "x_2", "x_2_2", "the_input", "the_float4", "the_f16vec2",
                                 "source_2", "matrix1"));
}

TEST(Hlsl, KeepsTheShapeOfAnExpression) {
  const std::string hlsl = write_hlsl(build([](Shader& k) {
    const Expr a = k.parameter("a");
    k.declare("x", a - (a - 1) * (a / (a * 2)) - (a + 3));
    k.declare("y", ((a + 1) << 2) | (a & 3));
    k.declare("z", native_cast(F16, a + 1) * constant(F16, -2));
  }));
  EXPECT_THAT(hlsl, HasSubstr("uint x = a - (a - 1u) * (a / (a * 2u)) - (a + 3u);"));
  EXPECT_THAT(hlsl, HasSubstr("uint y = ((a + 1u) << 2u) | (a & 3u);"));
  EXPECT_THAT(hlsl, HasSubstr("half z = (half)(a + 1u) * -2.0h;"));
}

TEST(Hlsl, SpellsEachDialect) {
  const Kernel kernel = build([](Shader& k) {
    k.interlocked_accumulate(k.out, 64, k.load("v", VectorType{F16, 8}, k.in, 0));
    k.load_matrix("m", kTile, {k.in, 4, 64, MatrixLayout::ColMajor, 4});
  });
  EXPECT_THAT(write_hlsl(kernel), HasSubstr("InterlockedAccumulate(results, 64u, v);"));
  EXPECT_THAT(write_hlsl(kernel), HasSubstr("Load<4>(source, 4u, 64u, MatrixLayout::ColMajor);"));
  const std::string preview = write_hlsl(kernel, Dialect::Preview);
  EXPECT_THAT(preview, HasSubstr("InterlockedAccumulate(v, results, 64u);"));
  EXPECT_THAT(preview, HasSubstr("Load(source, 4u, 64u, MatrixLayout::ColMajor, 4);"));
}

TEST(Hlsl, SaysWhatAHeaderLacks) {
  const auto obstacle = [](Dialect dialect, const Body& body) {
    return hlsl_obstacle(build(body), dialect);
  };
  const auto packed_product = [](std::uint32_t length) -> Body {
    return [length](Shader& k) {
      const MatrixType type{I8, {4, length}, MatrixUse::A, MatrixScope::Thread};
      k.matvec("y", I32, k.load_matrix("m", type, {k.in, 0, 16}),
               k.load("x", VectorType{I8, length}, k.in, 0));
    };
  };
  const Body packed_array = [](Shader& k) {
    k.load_matrix("m", kTile, {k.shared_array({"s", std::nullopt, 1, 256}), 0, 16});
  };
  const Body group_accumulate = [](Shader& k) {
    const MatrixType type{F32, {8, 8}, MatrixUse::Accumulator, MatrixScope::ThreadGroup};
    k.when(less(k.parameter("p"), 1), [&] {
      k.interlocked_accumulate(k.splat("m", type, 1), {k.shared_array({"s", F32, 1, 64}), 0, 8});
    });
  };
  const Body bfloat = [](Shader& k) { k.splat("m", {BFloat16, {8, 8}}, 1); };

  using enum Dialect;
  EXPECT_EQ(obstacle(Main, packed_product(8)), std::nullopt);
  EXPECT_EQ(obstacle(Main, packed_array), std::nullopt);
  EXPECT_EQ(obstacle(Main, bfloat), std::nullopt);
  EXPECT_THAT(obstacle(Main, packed_product(5)), Optional(HasSubstr("last word")));
  EXPECT_THAT(obstacle(Main, group_accumulate), Optional(HasSubstr("ThreadGroup scope")));
  EXPECT_THAT(obstacle(Preview, packed_product(8)), Optional(HasSubstr("InterpretedVector")));
  EXPECT_THAT(obstacle(Preview, packed_array), Optional(HasSubstr("array of another type")));
  EXPECT_THAT(obstacle(Preview, bfloat), Optional(HasSubstr("BFloat16")));
}

TEST(Lower, EncodesConstants) {
  const auto bytes = [](ComponentType type, double value) {
    const auto program =
        kernel::lower(build([&](Shader& k) { k.store(k.out, 0, constant(type, value)); }));
    return *program.value(only(program, program::Op::BufferStore).operands[3]).constant;
  };
  EXPECT_THAT(bytes(F16, -1.5), ElementsAre(0x00, 0xbe));
  EXPECT_THAT(bytes(F16, 65504), ElementsAre(0xff, 0x7b));
  EXPECT_THAT(bytes(F16, 0x3p-24), ElementsAre(0x03, 0x00));
  EXPECT_THAT(bytes(I16, -2), ElementsAre(0xfe, 0xff));
  EXPECT_THAT(bytes(U64, 0x1p63), ElementsAre(0, 0, 0, 0, 0, 0, 0, 0x80));
}

TEST(Lower, CutsThePaddingOffAConvertedVector) {
  const Kernel kernel =
      build([](Shader& k) { k.convert("y", F16, k.load("x", VectorType{I8, 5}, k.in, 0)); });
  const auto program = kernel::lower(kernel);
  EXPECT_EQ(program.type_of(*only(program, program::Op::Convert).result).length, 8U);
  EXPECT_THAT(only(program, program::Op::Shuffle).get<program::Shuffle>().indices,
              ElementsAre(0, 1, 2, 3, 4));
  EXPECT_THAT(write_hlsl(kernel), HasSubstr("y = (vector<half, 5>)Convert<"));
}

TEST(Lower, NarrowsANativeVectorToAPackedMatrixsType) {
  const auto program = kernel::lower(build([](Shader& k) {
    k.matvec("y", I32, k.load_matrix("m", kLayer, {k.in, 0, 16}),
             k.load("x", VectorType{F32, 8}, k.in, 0));
  }));
  const auto product = only(program, program::Op::MatVec).get<program::MatVec>();
  EXPECT_EQ(product.input, F32);
  EXPECT_EQ(product.interpretation, I8);
}

}  // namespace
}  // namespace tilecheck::kernel
