"""DebugBench's bugs in LeetCode solutions."""
