"""Which columns the study predicts, and from which."""
