void mailbox_send(int letter);
int mailbox_receive(void);
