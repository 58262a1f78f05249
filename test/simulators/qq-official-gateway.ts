import type { WebSocket } from "ws";

export const MESSAGES = 1 << 25;
export const AUDITS = 1 << 27;

interface Session {
  id: string;
  intents: number;
  /** Every dispatch, as sent. The one at index 0 has `s` 1. */
  frames: string[];
}

/** The WebSocket side of the simulated QQ: one session, which outlives its socket and replays on resume. */
export class SimulatedGateway {
  /** The `d` of every identify, resume and heartbeat received. */
  identifies = [];
  resumes = [];
  heartbeats = [];
  acksHeartbeats = true;
  grantedIntents = MESSAGES | AUDITS;
  /** While set, every identify and resume is closed with this code. */
  refusesWith: number | undefined;
  #session: Session | undefined;
  #socket: WebSocket | undefined;
  #options: { name: string; heartbeatMs: number; accepts(authorization: string): boolean };

  constructor(options) {
    this.#options = options;
  }

  get isConnected() {
    return this.#socket !== undefined;
  }

  serve(socket: WebSocket) {
    socket.on("error", () => {});
    socket.on("close", () => {
      if (this.#socket === socket) this.#socket = undefined;
    });
    socket.on("message", (bytes) => {
      const { op, d } = JSON.parse(String(bytes));
      if (op === 1) {
        this.heartbeats.push(d);
        if (this.acksHeartbeats) socket.send('{"op":11}');
        return;
      }
      if (op !== 2 && op !== 6) return socket.close(4001);
      (op === 2 ? this.identifies : this.resumes).push(d);
      if (this.refusesWith) socket.close(this.refusesWith);
      else if (!this.#options.accepts(d.token)) socket.close(4004);
      else if (op === 2) this.#identify(socket, d);
      else this.#resume(socket, d);
    });
    socket.send(JSON.stringify({ op: 10, d: { heartbeat_interval: this.#options.heartbeatMs } }));
  }

  /** Kept for a resume if the socket is down, and lost if there is no session. */
  dispatch(t: string, d: unknown) {
    const intent = t.startsWith("MESSAGE_AUDIT") ? AUDITS : MESSAGES;
    if (this.#session && this.#session.intents & intent) this.#push(t, d);
  }

  /** Sends anything at all, outside the session's numbering. */
  sendRaw(frame: string | Buffer) {
    this.#socket.send(frame);
  }

  drop() {
    this.#detach()?.terminate();
  }

  closeWith(code: number) {
    if (code === 4006 || code === 4007 || code >= 4900) this.forgetSession();
    this.#detach()?.close(code);
  }

  askToReconnect() {
    this.#detach()?.send('{"op":7}');
  }

  invalidateSession() {
    this.forgetSession();
    this.#detach()?.send('{"op":9,"d":false}');
  }

  forgetSession() {
    this.#session = undefined;
  }

  #detach() {
    const socket = this.#socket;
    this.#socket = undefined;
    return socket;
  }

  #identify(socket: WebSocket, { intents, shard }) {
    if (String(shard) !== "0,1") return socket.close(4010);
    if (!intents) return socket.close(4013);
    if (intents & ~this.grantedIntents) return socket.close(4014);
    this.drop();
    this.#socket = socket;
    this.#session = { id: `session-${this.identifies.length}`, intents, frames: [] };
    this.#push("READY", { session_id: this.#session.id, user: { id: "1", username: this.#options.name, bot: true } });
  }

  #resume(socket: WebSocket, { session_id, seq }) {
    if (session_id !== this.#session?.id) return socket.send('{"op":9,"d":false}');
    if (!Number.isInteger(seq) || seq > this.#session.frames.length) return socket.close(4007);
    this.drop();
    this.#socket = socket;
    for (const frame of this.#session.frames.slice(seq)) if (!frame.includes('"t":"RESUMED"')) socket.send(frame);
    this.#push("RESUMED", "");
  }

  #push(t: string, d: unknown) {
    const s = this.#session.frames.length + 1;
    const frame = JSON.stringify({ op: 0, s, t, id: `${t}:${s}`, d });
    this.#session.frames.push(frame);
    this.#socket?.send(frame);
  }
}
