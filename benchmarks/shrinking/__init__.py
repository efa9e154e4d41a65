"""The public shrinking challenge, as attacks and as Hypothesis tests."""
