# Fuzzes the pickle module of the image's Python. BASE may be any image made from Debian 12.
ARG BASE=debian:12-slim

FROM debian:12-slim AS build
COPY . /source
WORKDIR /source
RUN scripts/packages build && make package

FROM ${BASE}
COPY --from=build /source/build/quarrel_*.deb /tmp/
RUN apt-get update && apt-get install -y --no-install-recommends /tmp/quarrel_*.deb gdb python3 \
    && rm -rf /tmp/quarrel_*.deb /var/lib/apt/lists/*
WORKDIR /work
ENTRYPOINT ["quarrel"]
CMD ["fuzz", "pickle"]
