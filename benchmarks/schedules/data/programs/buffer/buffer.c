#include "buffer.h"
#include <stdatomic.h>
#include <stdlib.h>

struct buffer { atomic_int owners; char bytes[32]; };

static atomic_int alive;

struct buffer *buffer_new(int owners) {
    struct buffer *buffer = calloc(1, sizeof *buffer);
    buffer->owners = owners;
    alive++;
    return buffer;
}

void buffer_release(struct buffer *buffer) {
    atomic_fetch_sub(&buffer->owners, 1);
    if (atomic_load(&buffer->owners) == 0) {
        free(buffer);
        alive--;
    }
}

int buffers_alive(void) { return alive; }
