/* The passes for C++. */
#include "passes/rows.h"

#define CXX .file = "a.cpp", .flags = "-std=c++20"
#define CUDA                                                                                       \
    .file = "a.cu", .flags = "-xcuda --cuda-host-only -nocudainc -nocudalib --cuda-path=/whittle " \
                             "-include" WHITTLE_CUDA_HEADER

static const whittle_row slice_rows[] = {
    { "keeps what is called, through instantiations",
      "template <class T> struct v { void a() {} void b() {} }; template <class T> void g(T t) { "
      "t.a(); } void f() { g(v<int>()); }",
      { "template <class T> struct v { void a() {} }; template <class T> void g(T t) { t.a(); } "
        "void f() { g(v<int>()); }" },
      CXX },
    { "leaves a class that is never instantiated as a declaration",
      "template <class T> struct v { T a; }; template <class T> struct v<T *> {}; v<int> *p;",
      { "template <class T> struct v; v<int> *p;" },
      CXX },
    { "sees what is instantiated in a header of the system's",
      "# 1 \"v\" 3\ntemplate <class T> struct v {}; template <class T> struct w {}; v<int> a;",
      { "# 1 \"v\" 3\ntemplate <class T> struct v {}; v<int> a;" },
      CXX },
    { "finds what an alias hides",
      "template <class T> struct v {}; struct s { using v = v<int>; v m; } a; inline void g() {}",
      { "template <class T> struct v {}; struct s { using v = v<int>; v m; } a;" },
      CXX },
    { "takes overloads, and an empty namespace, boldly or not",
      "namespace n { int a(); } inline void g(int) {} inline void g(char *) {} void f() { g(1); }",
      { "inline void g(int) {} void f() { g(1); }",
        "inline void g(int) {} inline void g(char *); void f() { g(1); }" },
      CXX },
    { "follows implicit calls into definitions out of line",
      "struct s { s(); s(int); }; inline s::s() {} inline s::s(int) {} void f() { s a = 1; }",
      { "struct s { s(int); }; inline s::s(int) {} void f() { s a = 1; }",
        "struct s { s(); s(int); }; inline s::s(int) {} void f() { s a = 1; }" },
      CXX },
    { "starts from main in a program that runs",
      "void g() {} int main() {}",
      { "int main() {}" },
      CXX,
      .situation.runs = true },
    { "keeps what is protected",
      "/* whittle:keep */ inline void g() {} /* whittle:end */ void f() {}",
      { NULL },
      CXX },
};

static const whittle_row roots_rows[] = {
    { "takes along what only it uses",
      "inline int g() { return 1; } int f() { return g(); } void h() {}",
      { "", "inline int g() { return 1; }", "void h() {}",
        "inline int g() { return 1; } void h() {}",
        "inline int g() { return 1; } int f() { return g(); }" },
      CXX },
};

static const whittle_row callers_rows[] = {
    { "instantiates a template by itself",
      "template <class T> void h(T t) { ++t; } inline void g() { h(1); } void f() { g(); }",
      { "template <class T> void h(T t) { ++ t; } auto a = & h<int>;",
        "template <class T> void h(T t) { ++ t; } inline void g() { h(1); } auto a = & h<int>;",
        "template <class T> void h(T t) { ++ t; } void g() { h(1); }" },
      CXX },
};

static const whittle_row definitions_rows[] = {
    { "takes the initialisers with the body",
      "int g(); struct s { int m; s() : m(g()) {} } a;",
      { "struct s { int m; s(); } a;", "int g(); struct s { int m; s(); } a;",
        "struct s { int m; s() {} } a;", "int g(); struct s { int m; s() {} } a;" },
      CXX },
    { "spells out a deduced result",
      "inline auto g() { return 1L; } long a = g();",
      { "long g(); long a = g();", "inline auto g() { return 0; } long a = g();" },
      CXX },
    { "keeps a body in a program that links",
      "int g() { return 1 + 2; } int main() { return g(); }",
      { "int g() { return {}; } int main() { return g(); }" },
      CXX,
      .situation.runs = true },
};

static const whittle_row members_rows[] = {
    { "drops an overload",
      "void g(int); void g(char *); void f() { g(1); }",
      { "void g(int); void f() { g(1); }" },
      CXX },
    { "drops a field with its initialiser",
      "struct s { int m, n; s() : m(), n() { n++; } }; s a;",
      { "!struct s; s a;", "struct s { int n; }; s a;", "struct s { int m, n; }; s a;",
        "struct s { int n; s() : n() { n ++; } }; s a;" },
      CXX },
};

static const whittle_row purge_rows[] = {
    { "takes a base, a statement and a caller along",
      "struct s {}; struct t : s {}; void f(s); void g() { f({}); t a; }",
      { "struct t {}; void g() { t a; }", "struct s {}; void f(s); void g() { f({}); }",
        "struct s {}; struct t : s {}; void g() { t a; }" },
      CXX },
};

static const whittle_row bases_rows[] = {
    { "drops or absorbs a base",
      "template <class T> struct b { T m; }; struct c : b<int> { c() : b() {} }; c a;",
      { "struct c { c() {} }; c a;",
        "template <class T> struct b { T m; }; struct c { c() {} }; c a;",
        "struct c { int m; c() {} }; c a;",
        "template <class T> struct b { T m; }; struct c { int m; c() {} }; c a;",
        "template <class T> struct b { T m; }; struct c : b<int> { c() {} }; c a;" },
      CXX },
};

static const whittle_row decorations_rows[] = {
    { "opens a class",
      "class c { public: explicit c(int a) noexcept; }; c b(1);",
      { "class c { public : explicit c(int a); }; c b(1);",
        "class c { public : c(int a) noexcept; }; c b(1);",
        "class c { public : explicit c(int) noexcept; }; c b(1);",
        "struct c { explicit c(int a) noexcept; }; c b(1);" },
      CXX },
    { "drops constraints",
      "template <class> concept k = true; template <k T> requires k<T> void g(T); void f() { g(1); "
      "}",
      { "template <class> concept k = true; template <k T> void g(T); void f() { g(1); }",
        "template <class> concept k = true; template <class T> requires k<T> void g(T); void f() { "
        "g(1); }" },
      CXX },
};

static const whittle_row mentions_rows[] = {
    { "offers an argument, or int",
      "template <class T> struct s { using t = T; }; s<long>::t a;",
      { "template <class T> struct s { using t = int; }; s<long>::t a;", "!t a;",
        "!template <class T> struct s { using t = T; }; t a;", "long a;",
        "template <class T> struct s { using t = T; }; long a;", "int a;",
        "template <class T> struct s { using t = T; }; int a;",
        "template <class T> struct s {}; s<long> a;",
        "template <class T> struct s { using t = T; }; s<long> a;",
        "template <class T> struct s { using t = long; }; s<long>::t a;" },
      CXX },
    { "folds a trait",
      "template <class> constexpr bool b = true; template <bool> struct e; e<b<int>> *a;",
      { "int *a;", "template <class> constexpr bool b = true; template <bool> struct e; int *a;",
        "template <bool> struct e; e<1> *a;",
        "template <class> constexpr bool b = true; template <bool> struct e; e<1> *a;",
        "template <bool> struct e; e<0> *a;",
        "template <class> constexpr bool b = true; template <bool> struct e; e<0> *a;",
        "template <class> constexpr const bool b = true; template <bool> struct e; e<b<int> > *a;",
        "template <bool> struct e; e<true> *a;",
        "template <class> constexpr bool b = true; template <bool> struct e; e<true> *a;" },
      CXX },
};

static const whittle_row aliases_rows[] = {
    { "substitutes the arguments",
      "template <class T> using p = T *; p<int> a;",
      { "int *a;", "template <class T> using p = T *; int *a;" },
      CXX },
    { "moves the bounds of an array", "typedef int t[2]; t a;", { "int a[2];" }, CXX },
    { "expands a member of a template",
      "template <class T> struct s { using t = T; }; s<long>::t a;",
      { "long a;", "template <class T> struct s {}; long a;",
        "template <class T> struct s { using t = T; }; long a;" },
      CXX },
    { "propagates a value",
      "int f(int a) { int b = a + 1; return b * 2; }",
      { "int f(int a) { return (a + 1) *2; }" },
      CXX },
};

static const whittle_row templates_rows[] = {
    { "makes plain code",
      "template <class T> T g(T a) { return a; } long b = g<long>(1);",
      { "long g(long a) { return a; } long b = g(1);",
        "int g(int a) { return a; } long b = g(1);" },
      CXX },
    { "repairs members defined out of line",
      "template <class T, int N> struct s { T f(); }; template <class T, int N> T s<T, N>::f() { "
      "return N; } int a = s<int, 1>().f() + s<int, 2>().f();",
      { "struct s { int f(); }; int s::f() { return 0; } int a = s().f() + s().f();",
        "template <int N> struct s { int f(); }; template <int N> int s<N>::f() { return N; } int "
        "a = s<1>().f() + s<2>().f();",
        "template <class T> struct s { T f(); }; template <class T> T s<T>::f() { return 0; } int "
        "a = s<int>().f() + s<int>().f();" },
      CXX },
    { "expands a pack of one",
      "void h(int); template <class... T> void g(T... a) { h(a...); } void f() { g(1); }",
      { "void h(int); void g(int a) { h(a); } void f() { g(1); }" },
      CXX },
};

static const whittle_row specializations_rows[] = {
    { "merges a lone one",
      "template <bool, class> struct e; template <class T> struct e<true, T> { T a; }; e<true, "
      "int> b;",
      { "template <bool, class T> struct e { T a; }; e<true, int> b;" },
      CXX },
};

static const whittle_row packs_rows[] = {
    { "shortens equal lists alike",
      "template <class...> struct t {}; t<int, char> a = t<int, char>();",
      { "template <class ...> struct t {}; t<> a = t<>();",
        "template <class ...> struct t {}; t<char> a = t<char>();",
        "template <class ...> struct t {}; t<int> a = t<int>();" },
      CXX },
    { "leaves a fixed list",
      "template <class, class> struct t {}; t<int, char> a;",
      { NULL },
      CXX },
};

static const whittle_row arguments_rows[] = {
    { "takes a deduced template parameter along",
      "template <class T> void g(T, int) {} void f() { g('a', 1); }",
      { "void g(int) {} void f() { g(1); }",
        "template <class T> void g(T) {} void f() { g('a'); }" },
      CXX },
    { "puts the argument in",
      "int g(int a) { return a; } int b = g(1 + 2);",
      { "int g() { return (1 + 2); } int b = g();", "int g() { int a; return a; } int b = g();" },
      CXX },
    { "repairs a launch",
      "__global__ void k(int) {} void f() { k<<<1, 1>>>(2); }",
      { "__global__ void k() {} void f() { k <<< 1, 1 >>>(); }" },
      CUDA },
};

static const whittle_row methods_rows[] = {
    { "inlines a method",
      "struct s { int m; int get() { return m; } } a; int b = a.get();",
      { "struct s { int m; } a; int b = a.m;" },
      CXX },
    { "inlines an operator",
      "struct s { int m[2]; int &operator[](int i) { return m[i]; } } a; int b = a[1];",
      { "struct s { int m[2]; } a; int b = a.m[1];" },
      CXX },
    { "inlines a lambda",
      "int a = [](int b) { return b * 2; }(1 + 2);",
      { "int a = (1 + 2) *2;" },
      CXX },
    { "inlines statements of a template",
      "template <class T> void g(T a) { while (a) a--; } void f(int b) { g(b); }",
      { "void f(int b) { auto a = b; while (a) a --; }" },
      CXX },
    { "makes a function of a method",
      "struct s { void g() const; } a; void f() { a.g(); }",
      { "void g(); struct s {} a; void f() { g(); }" },
      CXX },
};

static const whittle_row classes_rows[] = {
    { "unwraps one field",
      "struct s { int m; }; int f(s a) { return a.m; }",
      { "using s = int; int f(s a) { return a; }", "int m; int f(int a) { return m; }" },
      CXX },
    { "dissolves a class",
      "struct s { int m; void g() { m++; } }; void f(s a) { a.g(); }",
      { "int m; void g() { m ++; } void f(int a) { g(); }" },
      CXX },
};

static const whittle_row stubs_rows[] = {
    { "keeps the type",
      "struct s { long g(int); }; long f(s a) { return a.g(1); }",
      { "struct s {}; long b; long f(s a) { return b; }",
        "struct s { long g(int); }; long b; long f(s a) { return b; }",
        "struct s {}; long b(); long f(s a) { return b(); }",
        "struct s { long g(int); }; long b(); long f(s a) { return b(); }",
        "struct s {}; long b(...); long f(s a) { return b(1); }",
        "struct s { long g(int); }; long b(...); long f(s a) { return b(1); }" },
      CXX },
    { "leaves a program that runs",
      "int g(int, int); int main() { return g(1, 2); }",
      { NULL },
      CXX,
      .situation.runs = true },
};

static const whittle_row results_rows[] = {
    { "returns nothing, or drops the arrow",
      "int g(); auto f() -> int { return g(); }",
      { "!void g(); auto f() -> int { return g(); }", "int g(); void f() { g(); }",
        "int g(); auto f() { return g(); }", "int g(); int f() { return g(); }" },
      CXX },
};

static const whittle_row ranges_rows[] = {
    { "needs less of the range",
      "struct r { int *begin(), *end(); } a; void f() { for (int b : a) b++; }",
      { "struct r {} a; void f() { for (int b;;) b ++; }",
        "struct r { int *begin(), *end(); } a; void f() { for (int b;;) b ++; }",
        "struct r { int *begin(), *end(); } a; void f() { for (int b = * a.begin();;) b ++; }" },
      CXX },
};

static const whittle_row namespaces_rows[] = {
    { "repairs qualified names and using",
      "namespace n { int a; } namespace n { int b; } using namespace n; int c = n::a;",
      { "int a; int b; int c = a;" },
      CXX },
    { "dissolves one with no name", "namespace { int a; }", { "int a;" }, CXX },
};

static const whittle_row rename_rows[] = {
    { "spares what the compiler looks for",
      "struct s { int promise_type; } v;",
      { "struct a { int promise_type; } b;" },
      CXX },
    { "names a class with its constructor",
      "template <class T> struct z { z(T y); };",
      { "template <class a> struct b { b(a c); };" },
      CXX },
};

WHITTLE_TABLES(WHITTLE_TABLE(slice), WHITTLE_TABLE(roots), WHITTLE_TABLE(callers),
               WHITTLE_TABLE(definitions), WHITTLE_TABLE(members), WHITTLE_TABLE(purge),
               WHITTLE_TABLE(bases), WHITTLE_TABLE(decorations), WHITTLE_TABLE(mentions),
               WHITTLE_TABLE(aliases), WHITTLE_TABLE(templates), WHITTLE_TABLE(specializations),
               WHITTLE_TABLE(packs), WHITTLE_TABLE(arguments), WHITTLE_TABLE(methods),
               WHITTLE_TABLE(classes), WHITTLE_TABLE(stubs), WHITTLE_TABLE(results),
               WHITTLE_TABLE(ranges), WHITTLE_TABLE(namespaces), WHITTLE_TABLE(rename))
