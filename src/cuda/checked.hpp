// The runtime's part in SLUICE_CHECKED.
#pragma once

#include <sluice/detail/checked.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Whether any of the program's files was compiled with it.
bool is_checked();

/// Readies every such file's code on the current device, whose number is `device`, to note a bad index.
void prepare_checked_files(int device, const char* who);

/// Throws the bad index that stopped a kernel, if one did, and forgets it.
void throw_bad_index(const char* who);

} // namespace SLUICE_NAMESPACE::detail
