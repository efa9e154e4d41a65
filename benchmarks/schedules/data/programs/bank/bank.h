#include <pthread.h>

enum { ACCOUNTS = 4 };

void bank_open(int balance);
int bank_transfer(int from, int to, int amount);
int bank_balance(int account);
void sched_point(void);
