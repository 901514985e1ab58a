#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace tilecheck {

// A part of the way from a shader to a verdict: where something failed, or what is under way.
enum class Stage : std::uint8_t {
  None,
  Input,  // Reading a user's file.
  Host,   // tilecheck's own work, such as filling buffers and judging them.
  Open,   // Opening a device.
  Caps,   // A capability query.
  Dxc,
  Dxil,  // What DXC made is not what the HLSL asked for.
  Glslang,
  Pipeline,    // The driver's compiler.
  Conversion,  // Of a matrix's layout.
  Dispatch,
  Validation,   // Vulkan's validation layer, or D3D12's debug layer.
  Check,        // --check
  Result,       // The output is wrong.
  Miscompiled,  // The output is wrong, but right without DXC.
  Case,         // A mistake in a case.
  SkipList,     // --skips kept the case from running.
  Compiled,     // --compile-only did, once the driver had compiled its shaders.
};

// Whether a case that was skipped at this stage might have passed or failed.
constexpr bool is_withheld(Stage stage) {
  return stage == Stage::SkipList || stage == Stage::Compiled;
}

// As a run stores it: "pipeline", "skip-list". That of None is empty.
std::string_view name(Stage stage);
std::optional<Stage> parse_stage(std::string_view text);

struct Activity {
  Stage stage = Stage::None;
  std::string clause;  // It follows "while": "reading a.dxil".
};

// Hold one around a call that may crash or hang. Neither leaves a chance to say what was under way,
// so that is announced beforehand. When it goes, the stage around it is under way again.
class InStage {
 public:
  // With the stage's usual clause, such as "the driver compiled the shader".
  explicit InStage(Stage stage);
  InStage(Stage stage, std::string clause);
  InStage(const InStage&) = delete;
  InStage& operator=(const InStage&) = delete;
  ~InStage();

 private:
  Activity activity_;
  const Activity* outer_;
};

// A process has one listener, which is told of each change of stage on the calling thread.
void listen_to_stages(std::function<void(const Activity&)> listener);

}  // namespace tilecheck
