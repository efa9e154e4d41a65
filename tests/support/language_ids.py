"""The ids that the full image must offer, and code that shows a version to be new enough."""

from counterexample_sandbox.languages import catalogue

ABSENT = {
    "basic": "neither Debian 12 nor conda-forge has FreeBASIC",
    "python2": "conda-forge's last is 2.7.15, and Debian 12 has none",
    "swift": "neither Debian 12 nor conda-forge has Swift",
}
LANGUAGES = catalogue.load()
IDS = [(key, number) for key, language in LANGUAGES.items() if key not in ABSENT for number in language.ids]
# Each prints 42, and fails on the version that Debian 12 has.
MODERN = {
    100: "import itertools; print(sum(*itertools.batched([40, 2], 2)))",
    113: "import multiprocessing as m\nwith m.Pool(2) as p: print(*p.map(abs, m.Manager().list(t'{-42}'.values)))",
    102: "console.log(...new Set([42, 1]).difference(new Set([1])))",
    101: "function same<const T>(value: NoInfer<T>) { return value }\nconsole.log([same<number>(42)].toSorted()[0])",
    105: '#include <format>\n#include <iostream>\nint main() { std::cout << std::format("{}", 42); }',
    107: 'package main\nimport "fmt"\nfunc main() { for n := range 1 { fmt.Println(max(n, 42)) } }',
    108: 'fn main() { let Some(n) = 1764u32.checked_add(0) else { return }; println!("{}", n.isqrt()); }',
    98: "<?php class A { const int N = 42; } echo A::N;",
    29: "System.Console.WriteLine(new[] { 42 } is [var n] ? n : 0);",
}
MODERN_OPTIONS = {105: "-std=c++20"}
# Each prints 42 on the version that its id names, and newer compilers refuse it unless they are told otherwise.
OLD = {
    59: "call show(42, 1.5)\nend\nsubroutine show(n, m)\nprint *, n\nend",
    81: "object Main { def main(arguments: Array[String]) { var n = 0; do n += 42 while (n < 0); println(n) } }",
}
