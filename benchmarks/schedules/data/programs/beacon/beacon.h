void beacon_set(int x, int y);
void beacon_get(int *x, int *y);
