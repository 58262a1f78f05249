import { type Clock, defineTexts, MINUTE, t } from "../../src/base/index.js";
import { conversationId } from "../../src/chat/index.js";
import { isPaidFor } from "../../src/features/stage/index.js";
import type { Chat, ChatLimits, Connector, ConnectorEvents, Incoming } from "../../src/ports/index.js";
import { LOOKOUT_MS, type Lookout } from "./lookout.js";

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
