// The lines of SLUICE_TRACE=1 that are not launches. Each prints nothing without it.
#pragma once

#include <sluice/core/config.hpp>

namespace SLUICE_NAMESPACE::detail {

bool is_traced();

/// `what` is "scratch", "container", "copy" or "memset". `from` and `to` are kinds of memory, where those are known.
void trace_bytes(const char* who, const char* what, std::size_t bytes, const char* from = nullptr,
                 const char* to = nullptr);

void trace_wait(const char* who);

} // namespace SLUICE_NAMESPACE::detail
