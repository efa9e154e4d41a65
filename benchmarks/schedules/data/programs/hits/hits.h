/* Starts the workers, each of which records this many hits, and returns the total once they are done. */
int hits_count(int workers, int each);
void sched_point(void);
