// All that the program itself reads from an Agility SDK. It also stands in for WARP's library.
#include "settings.h"

DOUBLE_EXPORT const std::uint32_t D3D12SDKVersion =
    tilecheck::d3d12_double::numeric_setting("AGILITY_SDK", "721");
