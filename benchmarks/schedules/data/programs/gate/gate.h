void gate_open(void);
void gate_pass(void);
