void tickets_open(int seats);
int tickets_buy(void);
int tickets_left(void);
void sched_point(void);
