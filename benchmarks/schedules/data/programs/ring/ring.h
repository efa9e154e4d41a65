void ring_init(void);
void ring_push(int item);
int ring_pop(void);
