"""Ids that Judge0 has retired. They are listed and refused, with the names that it gave them."""

_VERSIONS = (
    ("Bash", "", "4.4", "4.0"),
    ("Basic", "fbc ", "1.05.0"),
    ("C", "gcc ", "7.2.0", "6.4.0", "6.3.0", "5.4.0", "4.9.4", "4.8.5"),
    ("C++", "g++ ", "7.2.0", "6.4.0", "6.3.0", "5.4.0", "4.9.4", "4.8.5"),
    ("C#", "mono ", "5.4.0.167", "5.2.0.224"),
    ("Clojure", "", "1.8.0"),
    ("Crystal", "", "0.23.1"),
    ("Elixir", "", "1.5.1"),
    ("Erlang", "OTP ", "20.0"),
    ("Go", "", "1.9"),
    ("Haskell", "ghc ", "8.2.1", "8.0.2"),
    ("Insect", "", "5.0.0"),
    ("Java", "OpenJDK ", "9 with Eclipse OpenJ9", "8", "7"),
    ("JavaScript", "nodejs ", "8.5.0", "7.10.1"),
    ("OCaml", "", "4.05.0"),
    ("Octave", "", "4.2.0"),
    ("Pascal", "fpc ", "3.0.0"),
    ("Python", "", "3.6.0", "3.5.3", "2.7.9", "2.6.9"),
    ("Ruby", "", "2.4.0", "2.3.3", "2.2.6", "2.1.9"),
    ("Rust", "", "1.20.0"),
)

ARCHIVED = dict(
    enumerate((f"{name} ({tool}{version})" for name, tool, *versions in _VERSIONS for version in versions), 1)
)
