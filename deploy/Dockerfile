# From the top of the clone: docker build --file deploy/Dockerfile --tag bulkhead .

FROM python:3.11-slim AS build
ARG EXTRAS=tracing,workbench
WORKDIR /source
COPY LICENSE README.md constraints.txt pyproject.toml ./
COPY src src
RUN python -m venv /opt/bulkhead \
    && /opt/bulkhead/bin/pip install --no-cache-dir --constraint constraints.txt ".[${EXTRAS}]"

FROM python:3.11-slim
# For confining the programs that Bulkhead starts, and for reading scans.
RUN apt-get update && apt-get install --yes --no-install-recommends git libseccomp2 tesseract-ocr-eng \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 8470 --user-group --create-home --home-dir /var/lib/bulkhead bulkhead
COPY --from=build /opt/bulkhead /opt/bulkhead
ENV PATH=/opt/bulkhead/bin:$PATH \
    BULKHEAD_HTTP=0.0.0.0:8470 \
    BULKHEAD_WORKER_HTTP=0.0.0.0:8470
USER 8470:8470
WORKDIR /var/lib/bulkhead
VOLUME /var/lib/bulkhead
EXPOSE 8470
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8470); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["bulkhead"]
CMD ["serve"]
