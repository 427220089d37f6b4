// Complex arithmetic with one order of operations. Extraction must give the same bits everywhere,
// so the vector kernels repeat these formulas exactly, and every file that includes this one is
// compiled without fused multiply-adds (nomen_exact_sources in CMake).
//
// A real polynomial of degree n is represented by its values at the n/2 roots of x^(n/2) = i,
// exp(i pi (4j + 1) / n), in order of j: first all the real parts, then all the imaginary parts.
// In that order root j + n/4 is the negative of root j, and the square of both is root j of the
// ring of half the degree. So splitting and merging need no shuffles.

#ifndef NOMEN_CORE_SIMD_COMPLEX_H_
#define NOMEN_CORE_SIMD_COMPLEX_H_

#include <cfloat>
#include <cstddef>
#include <limits>

#include "core/simd/modular.h"

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    __FINITE_MATH_ONLY__ || FLT_EVAL_METHOD != 0
#error "Nomen needs strict IEEE 754 doubles: no -ffast-math and no x87 arithmetic"
#endif

namespace nomen::simd {

static_assert(std::numeric_limits<double>::is_iec559);

// Entry m + j is exp(i pi (4j + 1) / 4m), for m a power of two and j < m.
alignas(64) extern const double kRootsReal[kMaxDegree / 2];
alignas(64) extern const double kRootsImaginary[kMaxDegree / 2];

struct Complex {
  double re;
  double im;
};

inline Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
inline Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
inline Complex operator*(Complex a, double b) { return {a.re * b, a.im * b}; }
inline Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// a times the conjugate of b.
inline Complex MulConjugate(Complex a, Complex b) {
  return {a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im};
}

inline double SquaredNorm(Complex a) { return a.re * a.re + a.im * a.im; }

// Value j of the m values that start at `values`.
inline Complex Get(const double* values, size_t m, size_t j) { return {values[j], values[m + j]}; }
inline void Put(double* values, size_t m, size_t j, Complex value) {
  values[j] = value.re;
  values[m + j] = value.im;
}

inline Complex Root(size_t m, size_t j) { return {kRootsReal[m + j], kRootsImaginary[m + j]}; }

struct ComplexPair {
  Complex first;
  Complex second;
};

// For p(x) = even(x^2) + x odd(x^2): from even and odd at root^2, p at root and at -root.
inline ComplexPair Merge(Complex even, Complex odd, Complex root) {
  const Complex turned = odd * root;
  return {even + turned, even - turned};
}

// The inverse of Merge.
inline ComplexPair Split(Complex at_root, Complex at_opposite, Complex root) {
  return {(at_root + at_opposite) * 0.5, MulConjugate(at_root - at_opposite, root * 0.5)};
}

// Adding this leaves no bits below the unit, so it rounds |x| < 2^51 to nearest, ties to even.
inline constexpr double kRounder = 0x1.8p52;

inline double RoundToEven(double x) { return (x + kRounder) - kRounder; }

}  // namespace nomen::simd

#endif  // NOMEN_CORE_SIMD_COMPLEX_H_
