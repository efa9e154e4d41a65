"""A review as its clients see it: gathering a change for the request, and writing out the report."""
