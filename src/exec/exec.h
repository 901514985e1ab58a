#pragma once

#include "exec/report.h"
#include "exec/request.h"
#include "worker/supervisor.h"

namespace tilecheck::exec {

// Runs the pipeline on each device in a worker of its own, and compares their outputs. Whatever
// goes wrong is in the report. `launch` must start a worker that serves with make_service(request).
Report execute(const Request& request, const worker::Launch& launch, worker::Patience patience);

// It refers to the request.
worker::Handler make_service(const Request& request);

}  // namespace tilecheck::exec
