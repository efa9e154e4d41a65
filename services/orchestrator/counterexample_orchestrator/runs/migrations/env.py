from counterexample.serving.database import run_migrations

run_migrations()
