#pragma once

#include "cases/framework/case.h"

namespace tilecheck::cases {

// A draw with no LinAlg, to tell whether a device can draw at all. It is in no catalogue.
Case plain_draw(program::ShaderStage stage);

}  // namespace tilecheck::cases
