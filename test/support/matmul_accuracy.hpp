// The rounding error of a product of floats.
#pragma once

#include "matmul.hpp"

#include <sluice/matmul.hpp>

namespace test {

/// Two operands whose elements are `draw(line, k, in_a)`.
class float_problem {
public:
  template <class Draw> float_problem(sizes s, Draw draw) : s_(s), a_(s.rows * s.depth), b_(s.cols * s.depth) {
    for (std::vector<float>* lines : {&a_, &b_}) {
      for (std::size_t i = 0; i < lines->size(); ++i) {
        (*lines)[i] = draw(i / s.depth, i % s.depth, lines == &a_);
      }
    }
  }

  [[nodiscard]] std::vector<float> product(sl::precision chosen) const {
    const sl::device_matrix<float> a(s_.rows, s_.depth, a_);
    const sl::device_matrix<float> b(s_.cols, s_.depth, b_);
    return sl::to_host(sl::matmul(a, sl::views::transpose(b), chosen));
  }

  [[nodiscard]] double error(sl::precision chosen) const {
    return error_of([c = product(chosen)](std::size_t at) { return c[at]; });
  }

  /// That of SGEMM's arithmetic: one fused multiply-add after another.
  [[nodiscard]] double plain_error() const {
    return error_of([&](std::size_t at) {
      float sum = 0;
      for (std::size_t k = 0; k < s_.depth; ++k) {
        sum = std::fma(row(at)[k], col(at)[k], sum);
      }
      return sum;
    });
  }

private:
  [[nodiscard]] const float* row(std::size_t at) const { return &a_[at / s_.cols * s_.depth]; }
  [[nodiscard]] const float* col(std::size_t at) const { return &b_[at % s_.cols * s_.depth]; }

  /// The root mean square over some of the elements, each relative to the sum of its terms' magnitudes.
  template <class Element> [[nodiscard]] double error_of(const Element& element) const {
    const std::size_t size = s_.rows * s_.cols;
    double squares = 0;
    double count = 0;
    for (std::size_t at = 0; at < size; at += (size / 500) + 1, ++count) {
      double exact = 0;
      double magnitude = 0;
      for (std::size_t k = 0; k < s_.depth; ++k) {
        const double term = static_cast<double>(row(at)[k]) * col(at)[k];
        exact += term;
        magnitude += std::abs(term);
      }
      squares += std::pow((element(at) - exact) / magnitude, 2);
    }
    return std::sqrt(squares / count);
  }

  sizes s_;
  std::vector<float> a_, b_;
};

} // namespace test
