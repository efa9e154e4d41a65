"""The review job: the functions that a change touched, each attacked inside its project."""
