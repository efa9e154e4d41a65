struct settings { int port, workers; };

const struct settings *settings_get(void);
