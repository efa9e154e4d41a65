# The sandbox with its toolchains. It serves the Judge0 API, gRPC for the orchestrator, or both.
# From the repository's root: docker build --file infra/sandbox.Dockerfile .
# For every language, add --build-arg TOOLCHAINS=full
ARG BASE=docker.io/library/debian:12.11-slim
ARG MICROMAMBA=docker.io/mambaorg/micromamba:2.3.2

# The same stage as in services.Dockerfile, so that it is built once for both.
FROM ${BASE} AS build
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv
COPY pyproject.toml constraints.txt README.md /source/
COPY counterexample /source/counterexample
COPY examples /source/examples
COPY services /source/services
RUN python3 -m venv /opt/counterexample \
    && /opt/counterexample/bin/pip install --no-cache-dir --constraint /source/constraints.txt '/source[contree,postgres]'

FROM ${MICROMAMBA} AS micromamba

FROM ${BASE}
COPY --from=micromamba /bin/micromamba /usr/local/bin/
COPY infra/toolchains.sh /usr/local/sbin/
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates libseccomp2 util-linux \
    && MAMBA_ROOT_PREFIX=/var/cache/mamba bash /usr/local/sbin/toolchains.sh small \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt /var/cache/mamba /root/.cache \
    && mkdir --mode 700 /var/lib/counterexample
# The full image adds a layer to the small one's, so that whoever has both builds and stores that once.
ARG TOOLCHAINS=small
RUN [ "$TOOLCHAINS" = small ] || MAMBA_ROOT_PREFIX=/var/cache/mamba bash /usr/local/sbin/toolchains.sh "$TOOLCHAINS" \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt /var/cache/mamba /root/.cache
ENV COUNTEREXAMPLE_TOOLCHAINS=/opt/toolchains
COPY --from=build /opt/counterexample /opt/counterexample
ENV PATH=/opt/counterexample/bin:/usr/local/bin:/usr/bin:/bin COUNTEREXAMPLE_HOME=/var/lib/counterexample LANG=C.UTF-8
# It stays root, in an unprivileged container, so that it can give each run a uid of its own.
WORKDIR /var/lib/counterexample
EXPOSE 2358 50052
CMD ["counterexample", "sandbox", "--host", "0.0.0.0", "--port", "2358"]
