void slot_put(int item);
int slot_get(void);
