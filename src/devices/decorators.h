#pragma once

#include <memory>

#include "caps/table.h"
#include "job/device.h"

// Each gives the same device with other capabilities in front of it.
namespace tilecheck::devices {

// Answers from the table, and never asks the device.
std::unique_ptr<job::Device> with_assumed_caps(std::unique_ptr<job::Device> device,
                                               caps::Table table);

// Logs every query and its answer to standard error.
std::unique_ptr<job::Device> with_logged_queries(std::unique_ptr<job::Device> device);

}  // namespace tilecheck::devices
