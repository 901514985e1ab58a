#pragma once

#include "check/full_check.h"
#include "exec/prepare.h"

namespace tilecheck::exec {

// The parts of a full check that follow from the pipeline: which buffers hold converted data, and
// how to tell rounding from a different answer. It refers to `prepared`.
check::FullCheck full_check_for(const Prepared& prepared, unsigned threads);

}  // namespace tilecheck::exec
