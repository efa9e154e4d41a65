enum { SEATS = 20 };

void table_lay(void);
void table_eat(int seat, void (*meal)(int seat));
