import { isDeepStrictEqual } from "node:util";
import type { WebSocket } from "ws";
import type { Fault } from "../../src/base/index.js";
import type { Context } from "./context.js";
import type { Link } from "./link.js";
import { type Identity, Login } from "./login.js";
import { wrongAccount } from "./problems.js";
import type { Door, SocketRole } from "./transport.js";

const WRONG_ACCOUNT = "wrong-account";
const OBSTRUCTED = "obstructed";

export interface GateObserver {
  /** The right account has logged in. Any earlier link has been closed. */
  admitted(login: Login, identity: Identity): void;
  /** The admitted link has ended. */
  lost(): void;
  /** Why no link is admitted, if anything is known. */
  waiting(problem: Fault | undefined): void;
}

/** Keeps one link to one account. A newcomer replaces it only after proving to be the same account. */
export class Gate implements Door {
  readonly token: string;
  readonly #context: Context;
  readonly #observer: GateObserver;
  #account: string | undefined;
  #newcomer: Login | undefined;
  #admitted: Link | undefined;
  #lastProblem: Fault | undefined;
  #obstacle: Fault | undefined;
  #shut = false;

  constructor(context: Context, key: { token: string; account: string | undefined }, observer: GateObserver) {
    this.#context = context;
    this.#observer = observer;
    this.token = key.token;
    this.#account = key.account;
  }

  get account(): string | undefined {
    return this.#account;
  }

  awaiting(reason?: Fault): void {
    const { events, storeFailed } = this.#context;
    if (this.#shut || (reason && isDeepStrictEqual(reason, this.#obstacle))) return;
    this.#obstacle = reason;
    // An earlier run may have left one, about another address.
    events.clear(OBSTRUCTED).catch(storeFailed);
    if (reason) events.raise({ cause: OBSTRUCTED, ...reason }).catch(storeFailed);
    this.#observer.waiting(reason);
  }

  enter(socket: WebSocket, role: SocketRole): void {
    const login = this.#newcomer?.link.lacks(role) ? this.#newcomer : this.#beginLogin();
    login.link.attach(socket, role);
    if (this.#shut) login.link.close();
    else login.proceed();
  }

  failed(problem: Fault): void {
    if (this.#shut) return;
    if (!this.#admitted) this.#observer.waiting(problem);
    // The other side redials for ever, so the same refusal comes every few seconds.
    if (isDeepStrictEqual(problem, this.#lastProblem)) return;
    this.#lastProblem = problem;
    this.#context.log.warn({ connector: this.#context.id, fix: problem.fix.en }, problem.problem.en);
  }

  refusedAccount(number: string): Fault {
    const { events, storeFailed } = this.#context;
    const problem = wrongAccount(number, this.#account);
    if (!isDeepStrictEqual(problem, this.#lastProblem))
      events.raise({ cause: WRONG_ACCOUNT, ...problem }).catch(storeFailed);
    this.failed(problem);
    return problem;
  }

  /** Closes every link without telling the observer. */
  shut(): void {
    this.#shut = true;
    this.#newcomer?.link.close();
    this.#admitted?.close();
  }

  #beginLogin(): Login {
    const previous = this.#newcomer;
    const login: Login = new Login(this.#context.clock, {
      identified: (identity) => this.#admit(login, identity),
      stalled: (problem) => this.failed(problem),
      closed: (problem) => this.#closed(login, problem),
    });
    this.#newcomer = login;
    previous?.link.close();
    return login;
  }

  #admit(login: Login, identity: Identity): void {
    const { events, storeFailed } = this.#context;
    this.#account ??= identity.number;
    if (identity.number !== this.#account) {
      login.link.close(this.refusedAccount(identity.number));
      return;
    }
    const replaced = this.#admitted;
    this.#admitted = login.link;
    this.#newcomer = undefined;
    this.#lastProblem = undefined;
    replaced?.close();
    if (replaced) this.#observer.lost();
    this.#observer.admitted(login, identity);
    events.clear(WRONG_ACCOUNT).catch(storeFailed);
  }

  #closed(login: Login, problem: Fault | undefined): void {
    if (this.#shut) return;
    if (login === this.#newcomer) {
      this.#newcomer = undefined;
      if (problem) this.failed(problem);
    } else if (login.link === this.#admitted) {
      this.#admitted = undefined;
      this.#observer.lost();
      this.#observer.waiting(problem);
    }
  }
}
