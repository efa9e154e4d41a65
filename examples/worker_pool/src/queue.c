#include "queue.h"

#include <assert.h>

void queue_push(struct queue *queue, int job) {
    assert(queue->count < QUEUE_CAPACITY);
    queue->jobs[(queue->first + queue->count++) % QUEUE_CAPACITY] = job;
}

int queue_pop(struct queue *queue) {
    assert(queue->count > 0);
    int job = queue->jobs[queue->first];
    queue->first = (queue->first + 1) % QUEUE_CAPACITY;
    queue->count--;
    return job;
}
