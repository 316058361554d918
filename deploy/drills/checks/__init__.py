"""Players that record what they see, and the checks of those recordings. No I/O, clock or randomness of its own."""
