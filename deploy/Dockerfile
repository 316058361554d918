# From the top of the repository: docker build --file deploy/Dockerfile --tag paizhuo:0.1.0 .

FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/paizhuo \
    && /opt/paizhuo/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim-bookworm
# nats-server is there for `up`, the whole cluster in one container.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends nats-server \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /data paizhuo \
    && install --directory --owner paizhuo --group paizhuo --mode 700 /data
COPY --from=build /opt/paizhuo /opt/paizhuo
# A login shell, which KubeRay uses, resets PATH.
RUN ln -s /opt/paizhuo/bin/paizhuo /opt/paizhuo/bin/ray /usr/local/bin/

ENV PAIZHUO_DATA=/data
USER 10001:10001
WORKDIR /data
EXPOSE 8080
ENTRYPOINT ["paizhuo"]
CMD ["up", "--host", "0.0.0.0"]
