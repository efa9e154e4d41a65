"""Who says what is right and what is legal: the reference, models' programs, checkers and validators."""
