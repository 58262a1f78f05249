import type { WebSocket } from "ws";
import type { Fault } from "../../src/base/index.js";

/** What a socket carries: both directions, or one half of a pair. */
export type SocketRole = "universal" | "api" | "event";

export const SOCKET_OPTIONS = {
  // ws answers a frame over `maxPayload`, or one with bad UTF-8, by closing the socket. So that such a frame costs only
  // itself, this is above what NapCat can send, and the real limit is applied when decoding.
  maxPayload: 64 * 1024 * 1024,
  skipUTF8Validation: true,
  perMessageDeflate: false,
} as const;

/** Where a transport delivers one connector's sockets. */
export interface Door {
  readonly token: string;
  /** The only QQ number allowed in. Undefined while any is. */
  readonly account: string | undefined;
  /** The transport has begun to wait for a socket, or with an `reason`, cannot yet. Safe to repeat. */
  awaiting(reason?: Fault): void;
  /** The socket is open and its token was good. The door now owns it. */
  enter(socket: WebSocket, role: SocketRole): void;
  /** A connection could not be made, or was turned away. */
  failed(problem: Fault): void;
  refusedAccount(number: string): void;
}

/** A source of sockets: a listener or a dialer. */
export interface Transport {
  /** What to tell the operator while there is no connection and nothing more is known. */
  readonly idle: Fault;
  open(door: Door): Promise<void>;
  close(door: Door): Promise<void>;
}
