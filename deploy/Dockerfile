# From the repository's root: docker build -f deploy/Dockerfile -t driftmap .
ARG NODE_IMAGE=node:22-bookworm-slim

# Builds the same package that `npm pack` gives everyone else.
FROM ${NODE_IMAGE} AS package
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --include=dev --no-audit --no-fund
COPY . .
RUN npm pack --loglevel=error

# Unpacks it, with the locked versions of what it needs to run.
FROM ${NODE_IMAGE} AS app
WORKDIR /app
COPY --from=package /source/package-lock.json /source/driftmap-*.tgz ./
RUN tar -xzf driftmap-*.tgz --strip-components=1 --no-same-owner && rm driftmap-*.tgz
RUN npm ci --ignore-scripts --omit=dev --no-audit --no-fund

FROM ${NODE_IMAGE}
COPY --from=app /app /app
# OpenShift runs the image as any user id in group 0. Such a user has no entry in /etc/passwd, and so no home.
RUN install -d -o 1000 -g 0 -m 0770 /data
ENV HOME=/tmp DRIFTMAP_HOST=0.0.0.0 DRIFTMAP_AUTH=token DRIFTMAP_DATA_DIR=/data DRIFTMAP_NO_OPEN=true
# Each cluster has two threads, for which glibc would otherwise keep about 20 MB that a first list has freed.
ENV MALLOC_ARENA_MAX=2 MALLOC_MMAP_THRESHOLD_=131072
# A number, so that Kubernetes can tell that it is not root.
USER 1000:1000
WORKDIR /data
VOLUME /data
EXPOSE 4380
ENTRYPOINT ["node", "/app/bin/driftmap.js"]
