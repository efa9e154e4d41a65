enum { SLOTS = 3 };

void freelist_fill(void);
int freelist_take(void);
void freelist_give(int slot);
