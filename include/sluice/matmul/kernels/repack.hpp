// Operands in the form that the tensor-core kernels read. src/matmul/repack.cu defines these.
#pragma once

#include <sluice/matmul/product.hpp>

namespace SLUICE_NAMESPACE::detail {

/// How a kernel wants an operand. Every stored row starts on 16 bytes.
struct operand_form {
  layout order;
  bool on_sectors = false; ///< Whether long rows are to start on 32.

  /// Whether it copies the end of a row by a `cp.async` of under 16 bytes, which compute-sanitizer takes for 16.
  bool copies_pieces = false;
};

/// `from` in the form wanted. It is copied only if it has to be.
/// With `findings` that allow a split, the result is not going to be read, and may be left unset.
template <class T>
held_operand<T> repacked(const call& running, operand<T> from, index_t batches, operand_form wanted,
                         const unsigned* findings = nullptr);

} // namespace SLUICE_NAMESPACE::detail
