function medianSalary(salaries) {
  const sorted = [...salaries].sort((a, b) => a - b);
  return sorted[(sorted.length - 1) >> 1];
}
