# The orchestrator, the research service, the web page and the command line. It runs nobody's code, so it has no toolchain.
# From the repository's root: docker build --file infra/services.Dockerfile .
ARG BASE=docker.io/library/debian:12.11-slim

FROM ${BASE} AS build
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv
COPY pyproject.toml constraints.txt README.md /source/
COPY counterexample /source/counterexample
COPY examples /source/examples
COPY services /source/services
RUN python3 -m venv /opt/counterexample \
    && /opt/counterexample/bin/pip install --no-cache-dir --constraint /source/constraints.txt '/source[contree,postgres]'

FROM ${BASE}
# git is for the web service, which fetches pull requests.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git python3 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /var/lib/counterexample counterexample
COPY --from=build /opt/counterexample /opt/counterexample
ENV PATH=/opt/counterexample/bin:/usr/local/bin:/usr/bin:/bin COUNTEREXAMPLE_HOME=/var/lib/counterexample LANG=C.UTF-8
USER 10001
WORKDIR /var/lib/counterexample
EXPOSE 50051
CMD ["python", "-m", "counterexample_orchestrator", "--listen", "0.0.0.0:50051", "--sandbox", "sandbox:50052"]
