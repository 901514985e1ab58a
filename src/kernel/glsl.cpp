#include "kernel/glsl.h"

#include "kernel/glsl/expression.h"
#include "kernel/glsl/matrices.h"
#include "kernel/glsl/memory.h"
#include "kernel/glsl/source.h"
#include "kernel/glsl/vectors.h"
#include "kernel/walk.h"

namespace tilecheck::kernel {
namespace glsl {
namespace {

// Writes control flow and plain data itself, and hands LinAlg operations on by their scope.
class Writer {
 public:
  explicit Writer(Source& source)
      : source_(source), memory_(source), matrices_(source, memory_), vectors_(source, memory_) {}

  void write(const Block& block) {
    for (const Statement& statement : block) {
      std::visit([this](const auto& action) { this->write(action); }, statement.action);
    }
  }

 private:
  bool is_thread_matrix(VariableId id) const {
    const auto* matrix = std::get_if<MatrixType>(&source_.variable(id).type);
    return matrix != nullptr && matrix->scope == MatrixScope::Thread;
  }

  void write(const Declare& statement) {
    if (is_thread_matrix(statement.result)) {
      vectors_.write(statement);
    } else {
      declare(source_, statement.result, text_of(source_, statement.value));
    }
  }

  void write(const Assign& statement) {
    const auto& [name, type] = source_.variable(statement.variable);
    if (is_thread_matrix(statement.variable)) {
      vectors_.write(statement);
    } else if (std::holds_alternative<VectorType>(type)) {
      // The value may read any element of the vector that it replaces.
      source_.block("", [&] {
        source_.line("{};", declaration(source_, type, "value_"));
        fill(source_, type, "value_", text_of(source_, statement.value));
        source_.line("{} = value_;", name);
      });
    } else {
      fill(source_, type, name, text_of(source_, statement.value));
    }
  }

  void write(const If& branch) {
    std::function<void()> otherwise;
    if (!branch.otherwise.empty()) otherwise = [&] { write(branch.otherwise); };
    source_.when(text_of(source_, branch.condition), [&] { write(branch.then); }, otherwise);
  }

  void write(const For& loop) {
    source_.block(fmt::format("for (uint {0} = {1}; {0} < {2}; {0} += {3})",
                              source_.name_of(loop.counter), text_of(source_, loop.first),
                              text_of(source_, loop.end), text_of(source_, loop.step)),
                  [&] { write(loop.body); });
  }

  void write(const Barrier&) {
    source_.line(
        "controlBarrier(gl_ScopeWorkgroup, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer | "
        "gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);");
  }

  void write_across_wave(std::string_view function, VariableId result, const Expr& value) {
    const bool is_bool = std::holds_alternative<Bool>(value.type());
    declare(source_, result,
            across_wave(source_, function, is_bool ? ComponentType::U32 : scalar_of(value.type()),
                        text_of(source_, value)));
  }

  void write(const WaveActiveSum& sum) { write_across_wave("subgroupAdd", sum.result, sum.value); }

  void write(const WaveReadLaneFirst& read) {
    write_across_wave("subgroupBroadcastFirst", read.result, read.value);
  }

  void write(const BufferLoad& load) {
    const Type& type = source_.variable(load.result).type;
    declare(source_, load.result,
            memory_.load(load.buffer, scalar_of(type), text_of(source_, load.offset),
                         std::holds_alternative<VectorType>(type) ? "i_" : "0u"));
  }

  void write(const BufferStore& store) {
    const auto* vector = std::get_if<VectorType>(&store.value.type());
    const std::string statement =
        memory_.store(store.buffer, scalar_of(store.value.type()), text_of(source_, store.offset),
                      vector != nullptr ? "i_" : "0u", text_of(source_, store.value));
    if (vector != nullptr) {
      source_.for_each(vector->scalars(), statement);
    } else {
      source_.line("{};", statement);
    }
  }

  void write(const SharedLoad& load) {
    declare(source_, load.result, memory_.scalar(load.array, text_of(source_, load.index)));
  }

  void write(const SharedStore& store) {
    source_.line("{} = {};", memory_.scalar(store.array, text_of(source_, store.index)),
                 text_of(source_, store.value));
  }

  static void write(const AccumulatorLayout&) {
    refuse("Vulkan does not say how an accumulator is laid out");
  }

  template <typename Action>
  void write_by_scope(VariableId matrix, const Action& action) {
    if (is_thread_matrix(matrix)) {
      vectors_.write(action);
    } else {
      matrices_.write(action);
    }
  }

  void write(const MatrixLoad& load) { write_by_scope(load.result, load); }
  void write(const MatrixInterlockedAccumulate& add) { write_by_scope(add.matrix, add); }

  // The other operations exist at one kind of scope only.
  template <typename Action>
  void write(const Action& action) {
    if constexpr (requires { matrices_.write(action); }) {
      matrices_.write(action);
    } else {
      vectors_.write(action);
    }
  }

  Source& source_;
  Memory memory_;
  Matrices matrices_;
  Vectors vectors_;
};

}  // namespace
}  // namespace glsl

GlslShader write_glsl(const Kernel& kernel, const GlslTarget& target) {
  glsl::Source source(kernel, target);
  glsl::Writer(source).write(kernel.body);
  GlslShader shader = source.finish();
  for_each_statement(kernel.body, [&](const Statement& statement) {
    shader.multiplies |= std::holds_alternative<Multiply>(statement.action) ||
                         std::holds_alternative<MultiplyAccumulate>(statement.action) ||
                         std::holds_alternative<MatVec>(statement.action) ||
                         std::holds_alternative<OuterProduct>(statement.action);
  });
  return shader;
}

}  // namespace tilecheck::kernel
