#pragma once

#include <functional>
#include <string_view>

// What a device is busy with. A crash or a hang leaves no chance to say so afterwards, so it is
// announced beforehand. A worker has one device, and so one listener for the whole process.
namespace tilecheck::job {

struct Activity {
  std::string_view stage;   // As that of a DeviceFailure. Empty between activities.
  std::string_view clause;  // It follows "while".
};

inline constexpr Activity kDxcCompiles{"dxc", "DXC compiled the shader"};
inline constexpr Activity kGlslangCompiles{"glslang", "glslang compiled the shader"};
inline constexpr Activity kDriverCompiles{"pipeline", "the driver compiled the shader"};
inline constexpr Activity kDriverConverts{"conversion", "the driver converted a matrix's layout"};
inline constexpr Activity kDriverRuns{"dispatch", "the driver ran the shader"};

void listen_to_activities(std::function<void(Activity)> listener);

// The activity lasts as long as this object. They do not nest.
class Busy {
 public:
  explicit Busy(Activity activity);
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;
  ~Busy();
};

}  // namespace tilecheck::job
