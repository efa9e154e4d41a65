/* Comes before every source that the gates build, so that hooks and assertions can say that they ran. */
#ifdef __cplusplus
extern "C" void __counterexample_count(const char *label);
#define __COUNTEREXAMPLE_COUNT(label) (__builtin_is_constant_evaluated() ? (void)0 : __counterexample_count(label))
#else
void __counterexample_count(const char *label);
#define __COUNTEREXAMPLE_COUNT(label) __counterexample_count(label)
#endif
