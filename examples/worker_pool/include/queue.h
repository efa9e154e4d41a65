/* A bounded queue of job numbers. It does no locking of its own. */
#ifndef QUEUE_H
#define QUEUE_H

enum { QUEUE_CAPACITY = 2 };

struct queue { int jobs[QUEUE_CAPACITY], first, count; };

void queue_push(struct queue *queue, int job);
int queue_pop(struct queue *queue);

#endif
