enum { MOST_SESSIONS = 31 };

int session_open(void);
void session_close(void);
