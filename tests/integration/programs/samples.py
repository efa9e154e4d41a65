"""For each language: read n and print 100 / n, add it to a global that must start at 0, and crash on 0.

Each comes with the error's name and line.
"""

DIVIDERS = {
    "a.py": (
        """
        total = 0
        total += int(input())
        print("", 100 // total, " done \\r\\n\\n")
        """,
        "ZeroDivisionError",
        3,
    ),
    "a.js": (
        """
        if (typeof total === "undefined") total = 0n;
        require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
          total += BigInt(line);
          console.log(`${100n / total} done`);
          process.exit(0);
        }).on("close", () => console.log("never"));
        """,
        "RangeError",
        4,
    ),
    "a.ts": (
        """
        import * as fs from "fs";
        interface Unused { a: number }
        const total: string = BigInt(fs.readFileSync("/dev/stdin", "utf8").trim());
        console.log(`${100n / total} done`);
        """,
        "RangeError",
        4,
    ),
    "a.c": (
        """
        #include <stdio.h>
        int total;
        int main(void) {
            int n; scanf("%d", &n); total += n;
        #ifdef ONLINE_JUDGE
            printf("%d done", 100 / total);
        #endif
        }
        """,
        "undefined behaviour",
        6,
    ),
    "a.java": (
        """
        package some.where; // public class Decoy
        class Helper { public static class Inner { static int total; } }
        public class Divider {
            static int depth(int n) { return n == 0 ? 0 : 1 + depth(n - 1); }
            public static void main(String[] args) {
                try (var in = new java.util.Scanner(System.in); var out = new java.io.PrintWriter(System.out)) {
                    Helper.Inner.total += depth(200_000) - 200_000 + in.nextInt();
                    out.println(100 / Helper.Inner.total + " done");
                }
                System.exit(System.getProperty("ONLINE_JUDGE") == null ? 3 : 0);
            }
        }
        """,
        "ArithmeticException",
        8,
    ),
    "a.go": (
        """
        package main
        import "fmt"
        func main() {
            var n int
            fmt.Scan(&n)
            fmt.Println(100/n, "done")
        }
        """,
        "panic",
        6,
    ),
    "a.rs": (
        """
        fn main() {
            let mut line = String::new();
            std::io::stdin().read_line(&mut line).unwrap();
            let quotient = 100 / i32::try_from(line.trim().parse::<i64>().unwrap()).unwrap();
            println!("{} done", quotient);
        }
        """,
        "panic",
        4,
    ),
    "a.cs": (
        """
        class Divider {
            static void Main() {
                System.Console.WriteLine(100 / int.Parse(System.Console.ReadLine()) + " done");
            }
        }
        """,
        "DivideByZeroException",
        3,
    ),
    "a.php": ("<?php\n$n = (int) fgets(STDIN);\necho intdiv(100, $n), ' done';", "DivisionByZeroError", 3),
    "a.pas": ("var n: longint;\nbegin\n  read(n);\n  writeln(100 div n, ' done')\nend.", "runtime error 200", 4),
    "a.rb": ('n = gets.to_i\nputs "#{100 / n} done"', "ZeroDivisionError", 2),
    "a.pl": ('my $n = <STDIN>;\nprint int(100 / $n), " done";', "died", 2),
    "a.sh": ('read n\necho "$((100 / n)) done"', "error", 2),
}
