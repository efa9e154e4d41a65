/* Linked into a sanitized C or C++ program, as either language. Starting a sanitizer takes several times as long as
   forking one, so a hosted program stops before its own constructors and forks there for each run.
   console_starters.py describes the lines. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ORDERS = 3, REPORTS = 4 };

__attribute__((constructor(101))) static void serve(void) {
    char order, report[32];
    if (!getenv("COUNTEREXAMPLE_HOSTED") || write(REPORTS, "\n", 1) != 1) return;
    while (read(ORDERS, &order, 1) == 1) {
        int status;
        pid_t child = fork();
        if (child == 0) {
            close(ORDERS);
            close(REPORTS);
            return;
        }
        if (child < 0 || waitpid(child, &status, 0) < 0) _exit(1);
        status = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
        if (write(REPORTS, report, snprintf(report, sizeof report, "%d 0\n", status)) < 0) break;
    }
    _exit(0);
}
