// A two-dimensional array in device memory.
#pragma once

#include <sluice/detail/memory/transfer.hpp>
#include <sluice/detail/pack.hpp>

#include <initializer_list>
#include <numeric>

namespace SLUICE_NAMESPACE {

/// Owns rows of `T` on the device. Rows of 128 bytes or more are padded to a multiple of 16 bytes, so
/// that each starts where a wide load can, and those of 4 KiB or more to a cache line. Short ones are not padded.
/// Each constructor also takes a policy first, to run on its stream.
template <device_element T> class device_matrix {
  using call = detail::call;
  using nested_list = std::initializer_list<std::initializer_list<T>>;
  static constexpr const char* name = "device_matrix";

public:
  using is_device_range = void;
  using value_type = T;
  using size_type = std::size_t;

  device_matrix() = default;
  device_matrix(size_type rows, size_type cols) : device_matrix(rows, cols, T{}) {}
  device_matrix(size_type rows, size_type cols, const T& value)
      : device_matrix(detail::no_policy{}, rows, cols, value) {}
  device_matrix(size_type rows, size_type cols, uninitialized_t tag)
      : device_matrix(detail::no_policy{}, rows, cols, tag) {}

  /// Throws `shape_error` if the rows differ in length.
  device_matrix(nested_list rows) : device_matrix(detail::no_policy{}, rows) {}

  /// From exactly `rows * cols` elements, row by row.
  template <host_range R>
  device_matrix(size_type rows, size_type cols, R&& range) : device_matrix(detail::no_policy{}, rows, cols, range) {}

  explicit device_matrix(pitched_view<const T> source) : device_matrix(detail::no_policy{}, source) {}

  template <execution_policy P>
  device_matrix(P policy, size_type rows, size_type cols) : device_matrix(policy, rows, cols, T{}) {}

  template <execution_policy P> device_matrix(P policy, size_type rows, size_type cols, const T& value) {
    const call running(name, policy);
    allocate(running, rows, cols);
    detail::fill_by_copying(running, storage_.view(), value);
    running.settle();
  }

  template <execution_policy P> device_matrix(P policy, size_type rows, size_type cols, uninitialized_t /*tag*/) {
    const call running(name, policy);
    allocate(running, rows, cols);
    running.settle();
  }

  template <execution_policy P>
  device_matrix(P policy, nested_list rows)
      : device_matrix(policy, rows.size(), common_length(rows), std::views::join(rows)) {}

  template <execution_policy P, host_range R> device_matrix(P policy, size_type rows, size_type cols, R&& range) {
    const call running(name, policy);
    detail::with_adjacent<T>(running, range, detail::source_of<R>, [&](span<const T> elements) {
      detail::check_fits(name, detail::extent_of(elements), detail::checked_shape(name, rows, cols));
      allocate(running, rows, cols);
      detail::copy_rows(running, detail::as_rows(elements), view());
    });
  }

  template <execution_policy P> device_matrix(P policy, pitched_view<const T> source) {
    const call running(name, policy);
    allocate(running, source.rows(), source.cols());
    detail::copy_rows(running, source, view());
    running.settle();
  }

  /// For algorithms, which make their results within a call that is already running.
  device_matrix(const call& running, size_type rows, size_type cols) { allocate(running, rows, cols); }

  device_matrix(const device_matrix& other) : device_matrix(other.view()) {}
  device_matrix(device_matrix&& other) noexcept { swap(other); }
  /// With the same shape it keeps its storage, as a `device_vector` does. Moving takes the other's.
  device_matrix& operator=(const device_matrix& other) { // NOLINT(*-self-assignment)
    const call running(name, detail::on_default_stream_of{storage_.device()});
    if (detail::extent_of(*this) != detail::extent_of(other)) {
      device_matrix reshaped(other);
      reshaped.storage_.succeed(storage_);
      return *this = std::move(reshaped);
    }
    detail::wait_for_async_work(name);
    detail::copy_rows<T>(running, other.view(), view_);
    running.settle();
    return *this;
  }
  device_matrix& operator=(device_matrix&& other) noexcept {
    device_matrix(std::move(other)).swap(*this);
    return *this;
  }
  device_matrix& operator=(nested_list rows) {
    const device_matrix other(rows);
    return *this = other;
  }
  ~device_matrix() = default;

  void swap(device_matrix& other) noexcept {
    std::swap(storage_, other.storage_);
    std::swap(view_, other.view_);
  }
  friend void swap(device_matrix& a, device_matrix& b) noexcept { a.swap(b); }

  [[nodiscard]] size_type rows() const { return view_.rows(); }
  [[nodiscard]] size_type cols() const { return view_.cols(); }
  [[nodiscard]] size_type pitch() const { return view_.pitch(); }
  [[nodiscard]] size_type size() const { return view_.size(); }
  [[nodiscard]] bool empty() const { return view_.empty(); }
  [[nodiscard]] T* data() { return view_.data(); }
  [[nodiscard]] const T* data() const { return view_.data(); }

  [[nodiscard]] pitched_view<T> view() { return view_; }
  [[nodiscard]] pitched_view<const T> view() const { return view_; }
  operator pitched_view<T>() & { return view_; }
  operator pitched_view<const T>() const& { return view_; }

  [[nodiscard]] span<T> row(size_type i) { return view().row(i); }
  [[nodiscard]] span<const T> row(size_type i) const { return view().row(i); }
  [[nodiscard]] strided_span<T> col(size_type j) { return view().col(j); }
  [[nodiscard]] strided_span<const T> col(size_type j) const { return view().col(j); }
  [[nodiscard]] pitched_view<T> block(size_type row, size_type col, size_type rows, size_type cols) {
    return view().block(row, col, rows, cols);
  }
  [[nodiscard]] pitched_view<const T> block(size_type row, size_type col, size_type rows, size_type cols) const {
    return view().block(row, col, rows, cols);
  }

  /// One element from the host, as `m(i, j)`: one copy. Throws `shape_error` outside the matrix.
  detail::device_reference<T> operator()(size_type i, size_type j) { return *row(i).subspan(j, 1).begin(); }
  T operator()(size_type i, size_type j) const { return *row(i).subspan(j, 1).begin(); }

  /// Compares on the host.
  friend bool operator==(const device_matrix& a, const device_matrix& b)
    requires std::equality_comparable<T>
  {
    return detail::extent_of(a) == detail::extent_of(b) && detail::same_elements(a.view(), b.view());
  }

private:
  static size_type common_length(nested_list rows) {
    const size_type length = rows.size() == 0 ? 0 : rows.begin()->size();
    for (const auto& row : rows) {
      if (row.size() != length) {
        detail::bad_shape(name, "row ", &row - rows.begin(), " has ", row.size(), " elements, but row 0 has ", length);
      }
    }
    return length;
  }

  void allocate(const call& running, size_type rows, size_type cols) {
    detail::checked_shape(name, rows, cols);

    const std::size_t row_bytes = detail::byte_count(name, cols, sizeof(T));
    const std::size_t alignment = row_bytes >= 4096 ? 128 : 16;
    const auto step = static_cast<index_t>(alignment / std::gcd(alignment, sizeof(T)));
    const bool padded = row_bytes >= 128;
    const auto stride = padded ? static_cast<size_type>(detail::round_up(static_cast<index_t>(cols), step)) : cols;
    storage_ = detail::buffer<T>::lasting(running, detail::byte_count(name, rows, stride));
    view_ = {storage_.data(), rows, cols, sluice::pitch{stride * sizeof(T)}};
  }

  detail::buffer<T> storage_;
  pitched_view<T> view_;
};

} // namespace SLUICE_NAMESPACE
