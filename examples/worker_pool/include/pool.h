/* A pool of workers that square numbers and add up the squares. */
#ifndef POOL_H
#define POOL_H

struct report { int waiting, finished; long total; };

/* Starts the workers, which then wait for jobs for as long as the process lives. */
void pool_start(int workers);
/* Waits for room in the queue, but not for the job. */
void pool_submit(int job);
/* Returns once every job that was submitted has finished. */
void pool_drain(void);
struct report pool_report(void);

/* Marks a place where the order of threads matters. It does nothing. */
void sched_point(void);

#endif
