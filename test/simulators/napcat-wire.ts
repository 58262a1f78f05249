import { once } from "node:events";
import { createServer } from "node:net";
import { WebSocket, WebSocketServer } from "ws";

/** A loopback port that was free a moment ago. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as { port: number };
  await new Promise((closed) => server.close(closed));
  return port;
}

export interface DialOptions {
  /** How the token is offered. */
  auth?: "Bearer" | "Token" | "query" | "none";
  /** Two sockets, API and Event, in place of a Universal one. */
  pair?: boolean;
  /** Replaces or, with undefined, removes a header. */
  headers?: Record<string, string | undefined>;
  /** Null never redials. */
  redialMs?: number | null;
}

/** The simulator's sockets. Like the real thing, it keeps nothing for a socket that is down. */
export class Wire {
  /** The HTTP status of each handshake that the bridge refused. */
  refusals: number[] = [];
  /** How many sockets have opened, either way. */
  opened = 0;
  #sockets = new Map<WebSocket, string>();
  #handlers;
  #server: WebSocketServer | undefined;
  #redials = new Set<NodeJS.Timeout>();
  #generation = 0;

  constructor(handlers: { open(socket, role): void; frame(socket, text): void }) {
    this.#handlers = handlers;
  }

  get isOpen() {
    return [...this.#sockets.keys()].some((socket) => socket.readyState === WebSocket.OPEN);
  }

  dial(url, self, token, options: DialOptions) {
    const { auth = "Bearer", pair = false, redialMs = 25 } = options;
    const generation = this.#generation;
    const connect = (role) => {
      const authorization = auth === "Bearer" || auth === "Token" ? `${auth} ${token}` : undefined;
      const wanted = { "x-self-id": String(self), "x-client-role": role, authorization, ...options.headers };
      const headers = Object.fromEntries(Object.entries(wanted).filter(([, value]) => value !== undefined));
      const socket = new WebSocket(auth === "query" ? `${url}?access_token=${token}` : url, { headers });
      this.#adopt(socket, role);
      socket.on("open", () => this.#opened(socket, role));
      socket.on("unexpected-response", (_, response) => {
        this.refusals.push(response.statusCode);
        socket.terminate();
      });
      socket.on("close", () => {
        if (redialMs === null || generation !== this.#generation) return;
        const timer = setTimeout(() => this.#redials.delete(timer) && connect(role), redialMs);
        this.#redials.add(timer);
      });
    };
    for (const role of pair ? ["Event", "API"] : ["Universal"]) connect(role);
  }

  async listen(port, token, dialect) {
    const isAllowed = ({ headers, url }) =>
      headers.authorization === `Bearer ${token}` || url.endsWith(`access_token=${token}`);
    const verifyClient = ({ req }, done) => done(dialect.checksTokenLate || isAllowed(req), 403);
    this.#server = new WebSocketServer({ host: "127.0.0.1", port, verifyClient });
    this.#server.on("connection", (socket, request) => {
      if (!isAllowed(request)) {
        this.opened++;
        socket.on("error", () => {}).send(JSON.stringify({ status: "failed", retcode: 1403, data: null, echo: null }));
        socket.close(1008);
      } else if (dialect.silentOnWrongPath && request.url.split("?")[0] !== "/") {
        this.opened++;
        socket.on("error", () => {});
      } else {
        this.#adopt(socket, "Universal");
        this.#opened(socket, "Universal");
      }
    });
    await once(this.#server, "listening");
    return `ws://127.0.0.1:${(this.#server.address() as { port: number }).port}/`;
  }

  /** Sends a text frame to every socket that carries events. */
  broadcast(frame: string | Buffer) {
    for (const [socket, role] of this.#sockets) {
      if (role !== "API" && socket.readyState === WebSocket.OPEN) socket.send(frame, { binary: false });
    }
  }

  hangUp() {
    for (const socket of [...this.#sockets.keys(), ...(this.#server?.clients ?? [])]) socket.terminate();
  }

  async close() {
    this.#generation++;
    for (const timer of this.#redials) clearTimeout(timer);
    this.#redials.clear();
    this.hangUp();
    const server = this.#server;
    this.#server = undefined;
    if (server) await new Promise((closed) => server.close(closed));
  }

  #adopt(socket, role) {
    this.#sockets.set(socket, role);
    socket.on("error", () => {});
    socket.on("close", () => this.#sockets.delete(socket));
    socket.on("message", (bytes) => role !== "Event" && this.#handlers.frame(socket, bytes.toString()));
  }

  #opened(socket, role) {
    this.opened++;
    this.#handlers.open(socket, role);
  }
}
