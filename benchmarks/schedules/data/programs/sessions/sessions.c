#include "sessions.h"
#include <stdatomic.h>

static atomic_int open_sessions;

int session_open(void) {
    if (open_sessions >= MOST_SESSIONS) return 0;
    open_sessions++;
    return 1;
}

void session_close(void) { open_sessions--; }
