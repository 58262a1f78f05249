# From the root of the checkout: docker build -f ops/deploy/Dockerfile -t persona-bridge .

FROM node:24-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json LICENSE ./
COPY ops/deploy/entry.mjs ops/deploy/
RUN chmod +x ops/deploy/entry.mjs \
  && ln -s /app/ops/deploy/entry.mjs /usr/local/bin/persona-bridge \
  && install -d -o node -g node -m 700 /data

ENV NODE_ENV=production PERSONA_HOME=/data
USER node
WORKDIR /data
VOLUME /data
EXPOSE 6180 6199
HEALTHCHECK --start-period=30s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:6180/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["persona-bridge"]
CMD ["start"]
