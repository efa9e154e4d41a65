/* Linked into the builds that run on real threads: the plain one, and ThreadSanitizer's. */
#include <unistd.h>

/* In the jail ThreadSanitizer cannot read its environment. Only races are wanted: the rest are guesses or leaks. */
__attribute__((weak)) const char *__tsan_default_options(void) {
    return "symbolize=0 halt_on_error=1 exitcode=0 atexit_sleep_ms=0 detect_deadlocks=0 report_thread_leaks=0 "
           "report_destroy_locked=0 report_mutex_bugs=0 report_signal_unsafe=0 stack_trace_format='    #%n %m %o'";
}

void __counterexample_count(const char *label) { (void)label; }

/* Real threads cannot say that they are idle, so they get a moment. */
void counterexample_settle(void) { usleep(20000); }
