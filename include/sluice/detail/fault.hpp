// Bad input that only the device can see.
#pragma once

#include <sluice/core/error.hpp>

namespace SLUICE_NAMESPACE::detail {

/// In host memory that the device can write. Whatever next waits for the work throws it as a `shape_error`.
struct fault {
  const char* who;  ///< Null while there is no fault.
  const char* what; ///< With a `{}` for each number.
  index_t value;
  index_t limit;

  /// Throws it, if there is one, and forgets it.
  void throw_if_any();
};

/// Lets device code report one kind of fault. Of several, any may be left.
struct fault_reporter {
  fault* to;
  const char* who;
  const char* what;
  index_t limit;

  SLUICE_DEVICE void operator()(index_t value) const { *to = {who, what, value, limit}; }
};

} // namespace SLUICE_NAMESPACE::detail
