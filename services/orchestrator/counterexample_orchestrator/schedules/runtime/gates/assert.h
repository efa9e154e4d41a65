/* The system's assert, which also says that it ran. It has no guard, like the header that it wraps. */
#include_next <assert.h>

#ifndef NDEBUG
#undef assert
#define assert(...) \
    (__COUNTEREXAMPLE_COUNT("assert|" __FILE__ "|" #__VA_ARGS__), \
     (__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __extension__ __PRETTY_FUNCTION__))
#endif
