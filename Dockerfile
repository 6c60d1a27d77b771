# Not yet built with a container engine: see the limits in README.md.
FROM node:26-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run prepare

FROM node:26-slim
WORKDIR /deferlab
COPY --from=build /source/package.json /source/LICENSE ./
COPY --from=build /source/scripts/deferlab.js /source/scripts/require-node.js scripts/
COPY --from=build /source/dist dist
RUN install -d -o node -g node -m 700 /data
ENV DEFERLAB_DATA_DIR=/data PORT=3000
VOLUME /data
USER node
EXPOSE 3000
HEALTHCHECK CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/api/health`).then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["node", "scripts/deferlab.js", "--host", "0.0.0.0"]
