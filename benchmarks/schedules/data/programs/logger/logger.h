void logger_start(int greeting_lines);
int logger_stop(void);
