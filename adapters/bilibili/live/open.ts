import type { Chat, ConnectorStatus } from "../../../src/ports/index.js";
import type { Context } from "../surface.js";
import { Feed } from "./feed.js";
import { Handover } from "./handover.js";
import { OPEN_COMMANDS, openSpeakerOf } from "./open-commands.js";
import { type OpenOptions, OpenSession } from "./open-session.js";
import { FIXES, OUTAGES, PROBLEMS } from "./problems.js";

/**
 * A live room through the official open platform. Nothing can be sent there, so its messages need a window and have
 * none: they are stored as context, and no turn is paid for. It lasts for one start and stop.
 */
export function createOpenLive(
  context: Context,
  options: OpenOptions,
  onStatus: (status: ConnectorStatus) => void,
): { start(): void; stop(): Promise<void> } {
  const { clock } = context;
  const handover = new Handover(context);
  const session = new OpenSession(context, options, () => feed.redial(OUTAGES.expired));
  let beginning: ReturnType<OpenSession["begin"]> | undefined;
  /** Whether the last ticket got in. If not, its session is not tried again. */
  let wasAdmitted = false;
  let room = { roomId: "", streamer: "", streamerId: "" };
  const chatNow = (): Chat => ({ kind: "live", peer: `open-${room.roomId}` });

  const feed: Feed = new Feed(context, handover, {
    commands: OPEN_COMMANDS,

    async ticket(failures) {
      if (!beginning || !wasAdmitted || !session.grant) beginning = session.begin();
      wasAdmitted = false;
      const grant = await beginning;
      if ("cause" in grant) return grant;
      room = grant;
      return { url: grant.urls[failures % grant.urls.length] ?? grant.urls[0], headers: {}, auth: grant.auth };
    },

    joined(missedFrom) {
      const [chat, now] = [chatNow(), clock.now()];
      wasAdmitted = true;
      onStatus({ state: "online", account: { id: openSpeakerOf(room.roomId), name: room.streamer }, since: now });
      if (missedFrom !== undefined) handover.tell((events) => events.gap(chat, missedFrom, now));
    },

    heard(event) {
      const chat = chatNow();
      if (event.kind === "session_ended") session.expire(event.session);
      if (event.kind === "withdrawn") handover.tell((events) => events.withdraw(chat, event.platformId));
      if (event.kind !== "said") return;
      const { platformId, viewer, sentAt = clock.now() } = event;
      // The account is the streamer's, under the room's number.
      const segments = event.segments.map((segment) =>
        segment.kind === "mention" && segment.speaker === openSpeakerOf(room.streamerId)
          ? { ...segment, speaker: openSpeakerOf(room.roomId) }
          : segment,
      );
      const speaker = { id: openSpeakerOf(viewer.id), name: viewer.name };
      const message = { chat, platformId, sentAt, segments, speaker, limits: { needsWindow: true } };
      handover.tell((events) => events.accept(message));
    },

    down({ cause, fix }) {
      const problem = PROBLEMS.openDown(cause);
      onStatus(fix ? { state: "offline", problem, fix } : { state: "connecting", problem, fix: FIXES.wait });
    },
  });

  return {
    start: () => feed.start(),
    async stop() {
      await feed.stop();
      await handover.finish();
      // A session that is left open keeps the next start out for a while.
      await beginning;
      await session.end();
    },
  };
}
