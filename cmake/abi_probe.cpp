// Compiled with the library's flags and never linked: write-built-for.cmake reads the marker from
// the object file, which also works when cross-compiling.

#include <version>

#if defined(_LIBCPP_VERSION)
#define TINE_STDLIB "3"
#elif defined(__GLIBCXX__) && _GLIBCXX_USE_CXX11_ABI
#define TINE_STDLIB "1"
#elif defined(__GLIBCXX__)
#define TINE_STDLIB "2"
#else
#define TINE_STDLIB "0"
#endif

#ifdef _GLIBCXX_DEBUG
#define TINE_DEBUG_CONTAINERS "1"
#else
#define TINE_DEBUG_CONTAINERS "0"
#endif

extern const char tine_abi_marker[];
const char tine_abi_marker[] = "tine-abi:" TINE_STDLIB ":" TINE_DEBUG_CONTAINERS;
