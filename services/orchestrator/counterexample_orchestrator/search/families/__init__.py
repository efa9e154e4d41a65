"""The families of inputs. Each proposes candidates; the plan mends and validates them."""
