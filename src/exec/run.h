#pragma once

#include <functional>

#include "exec/report.h"
#include "exec/request.h"

namespace tilecheck::exec {

// Runs the pipeline on the request's device, in this process. A failure of the device is the run's
// trouble; bad input throws InputError, and what cannot run throws Unavailable. `progress` is given
// the run whenever it has something that an exception or a crash should not lose.
Run run(const Request& request, const std::function<void(const Run&)>& progress);

}  // namespace tilecheck::exec
