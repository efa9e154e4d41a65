#include "bank.h"

static struct { pthread_mutex_t lock; int balance; } accounts[ACCOUNTS];

void sched_point(void) {}

void bank_open(int balance) {
    for (int i = 0; i < ACCOUNTS; i++) {
        pthread_mutex_init(&accounts[i].lock, NULL);
        accounts[i].balance = balance;
    }
}

int bank_transfer(int from, int to, int amount) {
    pthread_mutex_lock(&accounts[from].lock);
    sched_point();
    pthread_mutex_lock(&accounts[to].lock);
    int ok = accounts[from].balance >= amount;
    if (ok) {
        accounts[from].balance -= amount;
        accounts[to].balance += amount;
    }
    pthread_mutex_unlock(&accounts[to].lock);
    pthread_mutex_unlock(&accounts[from].lock);
    return ok;
}

int bank_balance(int account) {
    pthread_mutex_lock(&accounts[account].lock);
    int balance = accounts[account].balance;
    pthread_mutex_unlock(&accounts[account].lock);
    return balance;
}
