# Build from the repository's root, with --target services, runner, forge or forge-cuda.
# NODE_IMAGE is Debian with Node 24 in /usr/local, and a user with the id 1000.
ARG NODE_IMAGE=docker.io/library/node:24-bookworm-slim
ARG CUDA_IMAGE=docker.io/nvidia/cuda:13.1.0-runtime-ubuntu24.04

FROM ${NODE_IMAGE} AS build
WORKDIR /opt/cadre
COPY package.json package-lock.json .npmrc ./
# The secret is for a private npm registry.
RUN --mount=type=secret,id=npmrc,target=/root/.npmrc npm ci --ignore-scripts
COPY . .
RUN npm run generate && npm run build

# Every image takes only the builds of llama.cpp that it can use.
FROM build AS app
RUN npm prune --offline --omit=dev --ignore-scripts \
  && mkdir -p /llama/cpu /llama/cuda /app \
  && cd node_modules/@node-llama-cpp \
  && rm -rf -- *vulkan* *armv7l* \
  && find . -maxdepth 1 -name '*cuda*' -exec mv {} /llama/cuda \; \
  && mv -- * /llama/cpu \
  && cd ../.. \
  && mv package.json node_modules dist assets proto schemas /app

FROM ${NODE_IMAGE} AS tools
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates git \
  && rm -rf /var/lib/apt/lists/*

# What a run's pod starts from, and where it gets the runner for any other image.
FROM tools AS runner
COPY --from=app /app/dist/runner /opt/cadre/runner
USER 65534:65534

FROM tools AS cadre
COPY --from=app /app /opt/cadre
RUN ln -s /opt/cadre/dist/cadre.js /usr/local/bin/cadre \
  && install -d -o 1000 -g 1000 /var/lib/cadre /var/cache/cadre
ENV HOME=/tmp CADRE_DATA_DIR=/var/lib/cadre CADRE_HOST=0.0.0.0 CADRE_PORT=8080 CADRE_GRPC_PORT=8081
ENTRYPOINT ["cadre"]

FROM cadre AS forge
COPY --from=app /llama/cpu /opt/cadre/node_modules/@node-llama-cpp
ENV CADRE_FORGE_GPU=off CADRE_MODEL_DIR=/var/cache/cadre
USER 1000:1000
CMD ["serve", "forge"]

FROM ${CUDA_IMAGE} AS forge-cuda
COPY --from=tools /usr/local/bin/node /usr/local/bin/node
COPY --from=app /app /opt/cadre
COPY --from=app /llama/cpu /llama/cuda /opt/cadre/node_modules/@node-llama-cpp/
RUN ln -s /opt/cadre/dist/cadre.js /usr/local/bin/cadre \
  && install -d -o 1000 -g 1000 /var/lib/cadre /var/cache/cadre
ENV HOME=/tmp CADRE_DATA_DIR=/var/lib/cadre CADRE_HOST=0.0.0.0 CADRE_PORT=8080
ENV CADRE_FORGE_GPU=cuda CADRE_MODEL_DIR=/var/cache/cadre
USER 1000:1000
ENTRYPOINT ["cadre"]
CMD ["serve", "forge"]

FROM cadre AS services
# Bubblewrap is the sandbox under Compose. Tini reaps what git and ssh leave behind.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends bubblewrap openssh-client tini \
  && rm -rf /var/lib/apt/lists/*
USER 1000:1000
ENTRYPOINT ["tini", "--", "cadre"]
