def medianSalary(salaries):
    return sorted(salaries)[(len(salaries) - 1) // 2]
