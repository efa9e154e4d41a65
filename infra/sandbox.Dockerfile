# The sandbox with every toolchain. It serves the Judge0 API, or with another command gRPC for the orchestrator.
# From the repository's root: docker build --file infra/sandbox.Dockerfile .
ARG BASE=docker.io/library/debian:12.11-slim

# The same stage as in services.Dockerfile, so that it is built once for both.
FROM ${BASE} AS build
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv
COPY pyproject.toml constraints.txt README.md /source/
COPY counterexample /source/counterexample
COPY examples /source/examples
COPY services /source/services
RUN python3 -m venv /opt/counterexample \
    && /opt/counterexample/bin/pip install --no-cache-dir --constraint /source/constraints.txt '/source[contree,postgres]'

FROM ${BASE}
# The slim image has no folder for manual pages, which Java's packages expect.
# clang is pinned, with ThreadSanitizer's runtime, because a schedule's replay token holds for one compiler.
RUN mkdir -p /usr/share/man/man1 \
    && apt-get update \
    && apt-get install --yes --no-install-recommends \
        ca-certificates libseccomp2 python3 util-linux \
        binutils g++ libc6-dev make 'clang=1:14.0*' 'libclang-rt-14-dev=1:14.0.6*' \
        default-jdk-headless fp-compiler golang-go mono-mcs node-typescript nodejs perl php-cli ruby rustc sqlite3 \
    && rm -rf /var/lib/apt/lists/* \
    && mkdir --mode 700 /var/lib/counterexample
COPY --from=build /opt/counterexample /opt/counterexample
ENV PATH=/opt/counterexample/bin:/usr/local/bin:/usr/bin:/bin COUNTEREXAMPLE_HOME=/var/lib/counterexample LANG=C.UTF-8
# It stays root, in an unprivileged container, so that it can give each run a uid of its own.
WORKDIR /var/lib/counterexample
EXPOSE 2358 50052
CMD ["counterexample", "sandbox", "--host", "0.0.0.0", "--port", "2358"]
