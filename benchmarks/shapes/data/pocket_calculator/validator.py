import re
import sys

text = sys.stdin.read().removesuffix("\n")
if len(text) > 200:
    sys.exit("too long")
changes = 1
while changes:
    text, changes = re.subn(r"[0-9][+-][0-9]|\([0-9]\)", "0", text)
sys.exit(0 if re.fullmatch("[0-9]", text) else "not an expression")
