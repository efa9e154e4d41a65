"""A problem as data: values, domains, constraints, structures, and how answers compare."""
