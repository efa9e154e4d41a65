"""Reading a constraint whole: every word of it is accounted for, or it is not understood."""
