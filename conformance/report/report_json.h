// A report as JSON, format 1. See docs/reports.md.
#pragma once

#include <string>

#include "conformance/report/report.h"

namespace lockstep {

std::string ReportJson(const Report& report);

}  // namespace lockstep
