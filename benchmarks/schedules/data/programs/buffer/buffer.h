struct buffer;

struct buffer *buffer_new(int owners);
void buffer_release(struct buffer *buffer);
int buffers_alive(void);
