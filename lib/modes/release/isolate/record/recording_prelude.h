/* Stands before a program whose calls are recorded. */
/* clang-format off */
#ifndef __cplusplus
void whittle_enter(int, void *, int, ...);
#else
extern "C" void whittle_enter(int, void *, int, ...);

/* The size of an argument, which is 0 for a reference. */
template <class T> struct whittle_size { enum { value = sizeof(T) }; };
template <class T> struct whittle_size<T &> { enum { value }; };
#if __cplusplus >= 201103
template <class T> struct whittle_size<T &&> { enum { value }; };
#endif
#endif
