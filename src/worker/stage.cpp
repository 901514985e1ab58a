#include "worker/stage.h"

#include <algorithm>
#include <array>
#include <utility>

#include "support/ids.h"

namespace tilecheck {
namespace {

struct StageText {
  std::string_view name;
  std::string_view clause;
};

// In the order of the enumeration.
constexpr auto kStages = std::to_array<StageText>({
    {""},
    {"input"},
    {"host"},
    {"open", "opening the device"},
    {"caps", "the driver answered a capability query"},
    {"dxc", "DXC compiled the shader"},
    {"dxil"},
    {"glslang", "glslang compiled the shader"},
    {"pipeline", "the driver compiled the shader"},
    {"conversion", "the driver converted a matrix's layout"},
    {"dispatch", "the driver ran the shader"},
    {"validation"},
    {"check"},
    {"result"},
    {"miscompiled"},
    {"case"},
    {"skip-list"},
    {"compiled"},
});
static_assert(kStages.size() == index_of(Stage::Compiled) + 1);

thread_local const Activity* innermost = nullptr;
thread_local bool is_heard = false;
std::function<void(const Activity&)> announce;

void enter(const Activity* activity) {
  innermost = activity;
  if (is_heard) announce(activity != nullptr ? *activity : Activity{});
}

}  // namespace

std::string_view name(Stage stage) {
  return kStages[index_of(stage)].name;
}

std::optional<Stage> parse_stage(std::string_view text) {
  const auto* const found = std::ranges::find(kStages, text, &StageText::name);
  if (found == kStages.end()) return std::nullopt;
  return static_cast<Stage>(found - kStages.begin());
}

InStage::InStage(Stage stage) : InStage(stage, std::string(kStages[index_of(stage)].clause)) {}

InStage::InStage(Stage stage, std::string clause)
    : activity_{stage, std::move(clause)}, outer_(innermost) {
  enter(&activity_);
}

InStage::~InStage() {
  enter(outer_);
}

void listen_to_stages(std::function<void(const Activity&)> listener) {
  announce = std::move(listener);
  is_heard = true;
}

}  // namespace tilecheck
