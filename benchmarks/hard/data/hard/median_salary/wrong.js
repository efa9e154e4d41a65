function medianSalary(salaries) {
  const sorted = [...salaries].sort();
  return sorted[(sorted.length - 1) >> 1];
}
