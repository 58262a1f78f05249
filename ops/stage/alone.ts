import { get } from "node:http";
import type { StageConfig } from "../../config/stage.js";
import { reachedAt } from "../../config/values.js";
import { type Clock, defineTexts, MINUTE, SECOND, t } from "../../src/base/index.js";
import { conversationId } from "../../src/chat/index.js";
import { isPaidFor } from "../../src/features/stage/index.js";
import type { Chat, ChatLimits, Connector, ConnectorEvents, Incoming } from "../../src/ports/index.js";

const LOOKOUT_MS = SECOND;

/** Learns whether a page is open. It asks the stage's listener, which may belong to another process of the home. */
export class Lookout {
  /** As of the last look. */
  isWatched = false;
  readonly #url: string;
  readonly #clock: Clock;
  #timer: unknown;

  constructor({ listen, token }: StageConfig, clock: Clock) {
    this.#url = `http://${reachedAt(listen)}/${token}/watched`;
    this.#clock = clock;
  }

  start(): void {
    this.stop();
    this.#timer = this.#clock.setTimeout(() => this.start(), LOOKOUT_MS);
    void this.look();
  }

  stop(): void {
    this.#clock.clearTimeout(this.#timer);
  }

  async look(): Promise<boolean> {
    this.isWatched = await new Promise((resolve) => {
      get(this.#url, { signal: AbortSignal.timeout(5 * SECOND) }, (response) =>
        resolve(response.resume().statusCode === 204),
      ).on("error", () => resolve(false));
    });
    return this.isWatched;
  }
}

/** As much as reads well in one subtitle. */
const LIMITS: ChatLimits = { needsWindow: true, maxTextLength: 100 };
const MAX_BUBBLES = 4;
const CHAT_WINDOW_MS = MINUTE;
const PAID_WINDOW_MS = 10 * MINUTE;

const TEXTS = defineTexts("stage", {
  shown: t("只在舞台上呈现，当时有页面开着", "on the stage alone, where a page was open"),
  unwatched: t("没有打开的舞台页面", "no stage page is open"),
});

/** A connector that still hears these rooms, but sends nothing to them: the stage presents their bubbles. */
export function answeredOnStage(
  connector: Connector,
  rooms: readonly string[],
  lookout: Lookout,
  clock: Clock,
): Connector {
  const isOurs = (chat: Chat): boolean => rooms.includes(conversationId(connector.id, chat));

  /** With no page open, chat gets no window and so costs no turn. Someone who paid is worth an answer that waits. */
  function restaged(message: Incoming): Incoming {
    const isPaid = isPaidFor(message.segments);
    const closesAt = clock.now() + (isPaid ? PAID_WINDOW_MS : CHAT_WINDOW_MS);
    const window = isPaid || lookout.isWatched ? { handle: "stage", closesAt, maxBubbles: MAX_BUBBLES } : undefined;
    return { ...message, isAddressed: message.isAddressed || isPaid, limits: LIMITS, window };
  }

  const eventsOver = (events: ConnectorEvents): ConnectorEvents => ({
    ...events,
    accept: (message) => events.accept(isOurs(message.chat) ? restaged(message) : message),
    describe: (chat, facts) => events.describe(chat, isOurs(chat) ? { ...facts, limits: LIMITS } : facts),
    // A mute in the room does not reach the stage.
    silence: (chat, until) => events.silence(chat, isOurs(chat) ? null : until),
  });

  return {
    ...connector,
    async start(events) {
      await connector.start(eventsOver(events));
      lookout.start();
    },
    takeSlot(chat) {
      if (!isOurs(chat)) return connector.takeSlot?.(chat) ?? null;
      return lookout.isWatched ? null : clock.now() + LOOKOUT_MS;
    },
    async send(outgoing) {
      if (!isOurs(outgoing.chat)) return connector.send(outgoing);
      return (await lookout.look())
        ? { kind: "sent", platformId: null, caveat: TEXTS.shown }
        : { kind: "not_sent", reason: TEXTS.unwatched };
    },
    async seekProof(outgoing, submittedAt) {
      if (!isOurs(outgoing.chat)) await connector.seekProof?.(outgoing, submittedAt);
    },
    stop() {
      lookout.stop();
      return connector.stop();
    },
  };
}
