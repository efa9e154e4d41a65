"""What a program reads on stdin: samples, the format language, and inferring a format."""
