import { DAY, HOUR, SECOND } from "../../src/base/index.js";
import type { Chat, ConnectorStatus } from "../../src/ports/index.js";
import { createComments } from "./comments.js";
import type { Credentials } from "./credentials.js";
import { speakerOf } from "./fields.js";
import type { Hearing } from "./hearing.js";
import { createRooms } from "./live/rooms.js";
import { pollMs } from "./options.js";
import { polled } from "./poller.js";
import { createPrivateMessages } from "./private-messages.js";
import { CHECKING, EXPIRED, PAUSED, unreachable } from "./problems.js";
import { refresh } from "./refresh.js";
import type { Restraint } from "./restraint.js";
import type { Surface } from "./surface.js";
import { Website, type WebsitePorts } from "./website.js";

/** One login: its standing, its upkeep, and the surfaces that run on it. */
export class Session {
  readonly site: Website;
  /** Undefined until the engine has taken this account for the connector's. */
  surfaces: Map<Chat["kind"], Surface> | undefined;
  refreshFailed = false;
  readonly #ports: WebsitePorts;
  readonly #restraint: Restraint;
  #onlineSince: number | undefined;
  #refreshAt: number;

  constructor(credentials: Credentials, ports: WebsitePorts, restraint: Restraint) {
    this.site = new Website(credentials, ports);
    this.#ports = ports;
    this.#restraint = restraint;
    this.#refreshAt = (credentials.refresh?.checkedAt ?? 0) + DAY;
  }

  status(): ConnectorStatus {
    const { isExpired, outage, identity } = this.site;
    const pause = this.#ports.pauses.stopping("calls", "sends");
    if (isExpired) return { state: "offline", ...EXPIRED };
    if (pause) return { state: "offline", ...PAUSED[pause] };
    if (outage || !identity) return { state: "connecting", ...(outage ? unreachable(outage) : CHECKING) };
    this.#onlineSince ??= this.#ports.context.clock.now();
    return { state: "online", account: { id: speakerOf(identity.uid), name: identity.name }, since: this.#onlineSince };
  }

  /** Starts the surfaces once the notes are known to be this account's. */
  async open(): Promise<void> {
    if (this.surfaces || !this.site.identity || this.site.isExpired) return;
    const { context, options, pauses } = this.#ports;
    const bound = await context.events.account();
    if (bound?.id !== speakerOf(this.site.uid)) return;
    const pace = (kind: "private" | "comments") => () => pollMs(options, kind) * (1 + pauses.strikes("frequent"));
    const hearing: Hearing = {
      ...context,
      site: this.site,
      since: Math.floor(bound.firstConnectedAt / SECOND) * SECOND,
      notes: await context.events.loadNotes(),
      accept: async (message) => {
        await this.#restraint.silenceIfPaused(message.chat);
        const polledEveryMs = pace(message.chat.kind === "private" ? "private" : "comments")();
        await context.events.accept({ ...message, polledEveryMs });
      },
    };
    this.surfaces = new Map();
    if (options.privateMessages)
      this.surfaces.set("private", polled(context, pace("private"), createPrivateMessages(hearing)));
    if (options.comments) this.surfaces.set("comments", polled(context, pace("comments"), createComments(hearing)));
    if (options.rooms.length > 0) this.surfaces.set("live", createRooms(context, this.site, options.rooms));
    for (const surface of this.surfaces.values()) surface.start();
  }

  async refreshIfDue(): Promise<void> {
    const { context, files, pauses } = this.#ports;
    const now = context.clock.now();
    const token = this.site.credentials.refresh?.token;
    if (token === undefined || now < this.#refreshAt || this.site.outage || pauses.stopping("calls")) return;
    this.#refreshAt = now + HOUR;
    const result = await refresh(this.site, files, token, now);
    if (result === "unasked") return;
    this.#refreshAt = now + DAY;
    this.refreshFailed = result === "failed";
  }

  async stop(): Promise<void> {
    const surfaces = [...(this.surfaces?.values() ?? [])];
    this.surfaces = undefined;
    await Promise.all([...surfaces.map((surface) => surface.stop()), this.site.close()]);
  }
}
