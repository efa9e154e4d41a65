# The image in which `interleave` and the concurrency gates run on Nebius Sandboxes, as counterexample-clang:14.
FROM debian:12.11-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        binutils 'clang=1:14.0*' 'libclang-rt-14-dev=1:14.0.6*' libc6-dev libstdc++-12-dev make python3 \
    && rm -rf /var/lib/apt/lists/*
