"""HumanEvalPack's bugs, and a second reference for each task."""
