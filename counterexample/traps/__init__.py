"""APIs with a known trap, and the places where a solution calls them."""

from counterexample.traps.entries import Trap, catalogue
from counterexample.traps.finding import TrapCall, find_calls

__all__ = ["Trap", "TrapCall", "catalogue", "find_calls"]
