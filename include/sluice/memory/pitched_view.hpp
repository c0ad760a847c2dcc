// A non-owning, two-dimensional view of memory whose rows may be padded.
#pragma once

#include <sluice/memory/span.hpp>

namespace SLUICE_NAMESPACE {

/// The bytes from the start of one row to the start of the next.
struct pitch {
  template <std::integral Bytes> SLUICE_FN explicit pitch(Bytes count) : bytes(static_cast<std::size_t>(count)) {}

  std::size_t bytes;
};

/// Rows and columns in device memory, such as `cudaMallocPitch` returns. Cheap to copy.
/// To `copy` and `to_host` it may also describe host memory.
template <class T> class pitched_view {
public:
  using is_device_range = void;
  using value_type = std::remove_const_t<T>;

  pitched_view() = default;

  /// Throws `shape_error` if the pitch is shorter than a row or would misalign the elements.
  SLUICE_FN pitched_view(T* data, std::size_t rows, std::size_t cols, sluice::pitch step)
      : data_(data), rows_(rows), cols_(cols), pitch_(step.bytes) {
    detail::checked_shape("pitched_view", rows, cols);
    detail::checked_shape("pitched_view", rows, pitch_);
    if (cols > pitch_ / sizeof(T)) {
      detail::bad_shape("pitched_view", "a pitch of ", pitch_, " bytes is shorter than a row of ", cols,
                        " elements of ", sizeof(T), " bytes");
    }
    if (pitch_ % alignof(T) != 0) {
      detail::bad_shape("pitched_view", "a pitch of ", pitch_, " bytes is no multiple of the elements' alignment, ",
                        alignof(T));
    }
  }

  /// Rows with no padding between them.
  SLUICE_FN pitched_view(T* data, std::size_t rows, std::size_t cols)
      : pitched_view(data, rows, cols, sluice::pitch{cols * sizeof(T)}) {}

  template <detail::adds_const_at_most<T> U>
  SLUICE_FN pitched_view(pitched_view<U> other)
      : data_(other.data()), rows_(other.rows()), cols_(other.cols()), pitch_(other.pitch()) {}

  /// To and from an `mdspan` of rank 2. Throws `shape_error` where the one's layout cannot describe the other's.
  template <detail::mdspan_to<T, 2> M>
  SLUICE_FN pitched_view(const M& other)
      : pitched_view(
            detail::adjacent_data("pitched_view", other), other.extent(0), other.extent(1),
            sluice::pitch{(other.extent(0) > 1 && !other.empty() ? other.stride(0) : other.extent(1)) * sizeof(T)}) {}
  template <detail::mdspan_from<T, 2> M> operator M() const {
    return detail::make_mdspan<M>("pitched_view", data_, {static_cast<index_t>(rows_), static_cast<index_t>(cols_)},
                                  {detail::stride_in_elements<T>("pitched_view", pitch_), 1});
  }

  [[nodiscard]] SLUICE_FN T* data() const { return data_; }
  [[nodiscard]] SLUICE_FN std::size_t rows() const { return rows_; }
  [[nodiscard]] SLUICE_FN std::size_t cols() const { return cols_; }
  [[nodiscard]] SLUICE_FN std::size_t pitch() const { return pitch_; }
  [[nodiscard]] SLUICE_FN std::size_t size() const { return rows_ * cols_; }
  [[nodiscard]] SLUICE_FN bool empty() const { return size() == 0; }
  [[nodiscard]] SLUICE_FN pitched_view view() const { return *this; }

  /// Row `i`, so that `v[i][j]` is an element in device code. Only SLUICE_CHECKED tests these indices.
  template <std::integral Index> SLUICE_FN span<T> operator[](Index i) const {
    SLUICE_CHECK_INDEX(row, i, rows_);
    return {start_of_row(i), cols_};
  }

  template <std::integral Row, std::integral Col> SLUICE_FN T& operator()(Row i, Col j) const {
    SLUICE_CHECK_INDEX(row, i, rows_);
    SLUICE_CHECK_INDEX(column, j, cols_);
    return start_of_row(i)[j];
  }

  /// `row`, `col` and `block` throw `shape_error` for a part that does not lie within this view.
  [[nodiscard]] SLUICE_FN span<T> row(std::size_t i) const {
    detail::check_within("row", "rows", i, 1, rows_);
    return (*this)[i];
  }

  [[nodiscard]] SLUICE_FN strided_span<T> col(std::size_t j) const {
    detail::check_within("col", "columns", j, 1, cols_);
    return {rows_ == 0 ? data_ : data_ + j, rows_, pitch_};
  }

  [[nodiscard]] SLUICE_FN pitched_view block(std::size_t row, std::size_t col, std::size_t rows,
                                             std::size_t cols) const {
    detail::check_within("block", "rows", row, rows, rows_);
    detail::check_within("block", "columns", col, cols, cols_);
    pitched_view part = *this;
    part.data_ = rows == 0 || cols == 0 ? data_ : start_of_row(row) + col;
    part.rows_ = rows;
    part.cols_ = cols;
    return part;
  }

private:
  template <class Index> [[nodiscard]] SLUICE_FN T* start_of_row(Index i) const {
    return detail::advance_bytes(data_, static_cast<index_t>(i) * static_cast<index_t>(pitch_));
  }

  T* data_ = nullptr;
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::size_t pitch_ = 0;
};

template <detail::strided_mdspan M> pitched_view(M) -> pitched_view<typename M::element_type>;

} // namespace SLUICE_NAMESPACE
