from counterexample.cli.main import main

main()
