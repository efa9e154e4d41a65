void registry_fill(void);
int registry_is_ready(void);
int registry_index_size(void);
