void meeting_plan(int parties);
void meeting_attend(void);
