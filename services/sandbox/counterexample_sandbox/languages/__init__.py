"""The languages that the sandbox offers: what they are, which of them work here, and their builds."""
