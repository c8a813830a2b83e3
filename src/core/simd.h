// At R's usual -O2, GCC makes vector code of a loop of unknown length only if OpenMP asks it to.
#pragma once

#ifdef _OPENMP
#define NONNEG_OMP(directive) _Pragma(#directive)
#else
#define NONNEG_OMP(directive)
#endif
