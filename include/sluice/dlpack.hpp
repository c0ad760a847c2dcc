// Tensors shared with PyTorch, CuPy and the like, with no copy. It is optional, and works in a plain .cpp file.
#pragma once

#include <sluice/dlpack/tensor.hpp>
#include <sluice/memory.hpp>

#include <cuda/std/mdspan>

namespace SLUICE_NAMESPACE::detail::dlpack {

template <class T> span<T> view_as(const DLTensor& from, std::type_identity<span<T>> /*wanted*/) {
  const tensor<T> checked(from);
  checked.check_dense_from(0);
  return {checked.data, static_cast<std::size_t>(checked.size)};
}

template <class T> pitched_view<T> view_as(const DLTensor& from, std::type_identity<pitched_view<T>> /*wanted*/) {
  const tensor<T> checked(from);
  checked.check_rank(2);
  checked.check_strides();
  checked.check_dense_from(1);
  const auto rows = static_cast<std::size_t>(checked.lengths[0]);
  const auto cols = static_cast<std::size_t>(checked.lengths[1]);
  const auto step = rows > 1 && cols > 0 ? static_cast<std::size_t>(checked.strides[0]) : cols;
  return {checked.data, rows, cols, pitch{byte_count(importer, step, sizeof(T))}};
}

template <strided_mdspan M> M view_as(const DLTensor& from, std::type_identity<M> /*wanted*/) {
  const tensor<typename M::element_type> checked(from);
  checked.check_rank(M::rank());
  checked.check_strides();
  cuda::std::array<index_t, M::rank()> lengths{};
  cuda::std::array<index_t, M::rank()> strides{};
  std::ranges::copy(checked.lengths, lengths.begin());
  std::ranges::copy(checked.strides, strides.begin());
  return make_mdspan<M>(importer, checked.data, lengths, strides);
}

template <class View>
concept view =
    element<typename View::value_type> && requires(const DLTensor& from) { view_as(from, std::type_identity<View>{}); };

template <class View> inline constexpr bool is_const_view = std::is_const_v<typename View::element_type>;
template <class T> inline constexpr bool is_const_view<span<T>> = std::is_const_v<T>;
template <class T> inline constexpr bool is_const_view<pitched_view<T>> = std::is_const_v<T>;

template <class C>
concept container = element<typename C::value_type> && (std::same_as<C, device_vector<typename C::value_type>> ||
                                                        std::same_as<C, device_matrix<typename C::value_type>>);

/// `Managed` points into this, and its deleter frees it.
template <class Managed, class Container> struct exported {
  Managed managed{}; // NOLINT(*-invalid-enum-default-initialization): to_dlpack sets the device
  std::array<index_t, 2> lengths{};
  std::array<index_t, 2> strides{1, 1};
  Container owned;
};

} // namespace SLUICE_NAMESPACE::detail::dlpack

namespace SLUICE_NAMESPACE {

/// An `mdspan` that can view any tensor of its rank, however it was sliced or permuted.
template <class T, std::size_t Rank>
using tensor_view = cuda::std::mdspan<T, cuda::std::dextents<index_t, Rank>, cuda::std::layout_stride>;

/// Views a tensor, which must outlive the view. `View` is a `span` for a contiguous tensor of any rank, a
/// `pitched_view` for a matrix whose rows are contiguous, or an `mdspan` such as `tensor_view`.
/// Throws `error` for another element type or device, and `shape_error` for a rank or stride that `View` cannot hold.
template <detail::dlpack::view View> [[nodiscard]] View from_dlpack(const DLTensor& tensor) {
  return detail::dlpack::view_as(tensor, std::type_identity<View>{});
}

#ifdef DLPACK_FLAG_BITMASK_READ_ONLY
/// The same for DLPack 1, whose tensors may be read-only.
template <detail::dlpack::view View> [[nodiscard]] View from_dlpack(const DLManagedTensorVersioned& tensor) {
  if (tensor.version.major != DLPACK_MAJOR_VERSION) {
    throw error(detail::message(detail::dlpack::importer, "the tensor is of DLPack ", tensor.version.major,
                                ", and this program was built for ", DLPACK_MAJOR_VERSION));
  }
  if ((tensor.flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0 && !detail::dlpack::is_const_view<View>) {
    throw error(detail::message(detail::dlpack::importer, "the tensor is read-only; view it with const elements"));
  }
  return from_dlpack<View>(tensor.dl_tensor);
}
#endif

/// Hands over a vector or a matrix, given with `std::move`. It is freed when the receiver calls the tensor's `deleter`.
/// `Managed` may also be DLPack 1's `DLManagedTensorVersioned`. It waits for nothing: the receiver must be on the
/// stream that writes it.
template <class Managed = DLManagedTensor, detail::dlpack::container Container>
  requires requires(Managed tensor) { tensor.dl_tensor; }
[[nodiscard]] Managed* to_dlpack(Container&& from) {
  using T = typename Container::value_type;
  using holder = detail::dlpack::exported<Managed, Container>;
  auto held = std::make_unique<holder>();
  held->lengths[0] = static_cast<index_t>(from.size());
  if constexpr (matrix_range<Container>) {
    held->lengths = {static_cast<index_t>(from.rows()), static_cast<index_t>(from.cols())};
    held->strides[0] = std::max<index_t>(1, detail::stride_in_elements<T>("to_dlpack", from.pitch()));
  }
  const DLDevice device{detail::dlpack::own_device, detail::device_holding(from.data(), "to_dlpack")};
  held->managed.dl_tensor = {
      from.data(),          device, matrix_range<Container> ? 2 : 1, detail::dlpack::type_of<T>(), held->lengths.data(),
      held->strides.data(), 0};
#ifdef DLPACK_FLAG_BITMASK_READ_ONLY
  if constexpr (std::same_as<Managed, DLManagedTensorVersioned>) {
    held->managed.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
  }
#endif
  held->managed.manager_ctx = held.get();
  held->managed.deleter = [](Managed* self) { delete static_cast<holder*>(self->manager_ctx); };
  held->owned.swap(from);
  return &held.release()->managed;
}

} // namespace SLUICE_NAMESPACE
