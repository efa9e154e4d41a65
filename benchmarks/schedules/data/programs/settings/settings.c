#include "settings.h"
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct settings *_Atomic current;

const struct settings *settings_get(void) {
    if (current) return current;
    pthread_mutex_lock(&lock);
    if (!current) {
        struct settings *loaded = calloc(1, sizeof *loaded);
        current = loaded;
        loaded->port = 8080;
        loaded->workers = 4;
    }
    pthread_mutex_unlock(&lock);
    return current;
}
