#include "logger.h"
#include <pthread.h>
#include <stdlib.h>

struct sink { int lines, wanted; };

static struct sink *_Atomic sink;
static pthread_t writer;

static void *write_greeting(void *unused) {
    while (sink->lines < sink->wanted) sink->lines++;
    return NULL;
}

void logger_start(int greeting_lines) {
    struct sink *opened = calloc(1, sizeof *opened);
    opened->wanted = greeting_lines;
    pthread_create(&writer, NULL, write_greeting, NULL);
    sink = opened;
}

int logger_stop(void) {
    pthread_join(writer, NULL);
    int lines = sink->lines;
    free(sink);
    sink = NULL;
    return lines;
}
