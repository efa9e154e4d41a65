enum { DEPOTS = 3 };

void depots_stock(int each);
void depots_move(int from, int to, int crates);
int depots_audit(void);
int depots_count(int depot);
