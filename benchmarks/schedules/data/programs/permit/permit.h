int permit_acquire(int milliseconds);
void permit_release(void);
