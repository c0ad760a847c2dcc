// Operands in the form that the tensor-core kernels read. src/matmul/repack.cu defines these.
#pragma once

#include <sluice/matmul/product.hpp>

namespace SLUICE_NAMESPACE::detail {

/// `from` in the layout wanted, with every stored row starting on 16 bytes. It is copied only if it has to be.
/// With `findings` that allow a split, the result is not going to be read, and may be left unset.
template <class T>
held_operand<T> repacked(const call& running, operand<T> from, index_t batches, layout wanted,
                         const unsigned* findings = nullptr);

} // namespace SLUICE_NAMESPACE::detail
