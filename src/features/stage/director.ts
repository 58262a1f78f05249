import { type Clock, MINUTE, SECOND } from "../../base/clock.js";
import { characterIn, type Place } from "../../chat/character.js";
import { type Bubble, findBubble } from "../../outbox/bubbles.js";
import { wasSpeechAsked } from "../../outbox/media.js";
import { findRecording } from "../../outbox/recordings.js";
import type { Character } from "../../ports/character.js";
import type { Log } from "../../ports/log.js";
import type { Media } from "../../ports/senses.js";
import type { Settings } from "../../ports/settings.js";
import type { Utterance } from "../../ports/speech.js";
import { StoreUnavailable } from "../../store/faults.js";
import type { Session } from "../../store/store.js";
import { avatarId, DEFAULT_AVATAR } from "./avatar.js";
import { priorityOf, restingState, type StageSettings, saidSince, stagedConversations } from "./read.js";
import { inLine, type Priority, type Rest, type StageEvent } from "./show.js";

export interface DirectorPorts {
  store: Session;
  stage: StageSettings;
  settings(): Settings;
  clock: Clock;
  log: Log;
  /** The pages that are open. */
  viewers: { readonly isPresent: boolean; tell(event: StageEvent): void };
  speak(utterance: Utterance, signal: AbortSignal): Promise<Media | null>;
}

interface Said {
  bubble: Bubble;
  character: Character;
  priority: Priority;
  /** When it stops waiting for a voice. */
  dueAt: number;
}

export const LOOK_MS = 250;
/** A bubble whose delivery is proved later than this is old news. */
const NEWS_MS = MINUTE;
export const VOICE_PATIENCE_MS = 20 * SECOND;

/** Follows the store, since another process may be the one that sends, and tells the pages what is said. */
export class Director {
  readonly #ports: DirectorPorts;
  /** Bubbles that are still news, with when each was first seen. */
  readonly #seen = new Map<number, number>();
  /** The last reply that was voiced in each conversation. */
  readonly #voiced = new Map<string, { turn: number | null; at: number }>();
  #waiting: Said[] = [];
  #rest: Rest = { state: "idle", avatar: DEFAULT_AVATAR };
  /** The conversation that was last spoken in, whose avatar stays between lines. */
  #spotlight: string | undefined;
  #timer: unknown;
  #looking: Promise<void> | undefined;
  #presenting: Promise<void> | undefined;
  #synthesis: AbortController | undefined;
  #isStopped = false;

  constructor(ports: DirectorPorts) {
    this.#ports = ports;
  }

  get rest(): Rest {
    return this.#rest;
  }

  /** Call before any page can open, so that what was said earlier is passed over. */
  start(): Promise<void> {
    const { clock, log } = this.#ports;
    this.#looking = this.#look()
      .catch((err) => err instanceof StoreUnavailable || log.error({ err }, "The stage could not read the store"))
      .then(() => {
        if (!this.#isStopped) this.#timer = clock.setTimeout(() => this.start(), LOOK_MS);
      });
    return this.#looking;
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#ports.clock.clearTimeout(this.#timer);
    this.#synthesis?.abort();
    await this.#looking;
    await this.#presenting;
  }

  async #look(): Promise<void> {
    const { store, stage, settings, clock, log, viewers } = this.#ports;
    const now = clock.now();
    const characterOf = (place: Place): Character => characterIn({ settings: settings(), now }, place);
    const staged = await stagedConversations(store, stage);
    for (const [id, at] of this.#seen) if (at < now - 2 * NEWS_MS) this.#seen.delete(id);
    for (const conversation of staged) {
      for (const bubble of await saidSince(store, conversation, now - NEWS_MS)) {
        if (this.#seen.has(bubble.id)) continue;
        this.#seen.set(bubble.id, now);
        if (!viewers.isPresent) continue;
        const priority = await priorityOf(store, bubble);
        const said = { bubble, priority, character: characterOf(conversation), dueAt: now + VOICE_PATIENCE_MS };
        this.#waiting = inLine(this.#waiting, said);
        this.#spotlight = conversation.id;
      }
    }
    this.#presenting ??= this.#present()
      .catch((err) => log.error({ err }, "The stage could not present a line"))
      .finally(() => {
        this.#presenting = undefined;
      });

    const lit = staged.find(({ id }) => id === this.#spotlight) ?? staged[0];
    const avatar = avatarId(stage.avatars, characterOf(lit ?? null).avatar);
    const state = await restingState(store, staged);
    if (state === this.#rest.state && avatar === this.#rest.avatar) return;
    this.#rest = { state, avatar };
    viewers.tell({ kind: "rest", rest: this.#rest });
  }

  /** One at a time, so that a reply keeps its order. */
  async #present(): Promise<void> {
    const { viewers, stage } = this.#ports;
    for (let said = this.#waiting.shift(); said && !this.#isStopped; said = this.#waiting.shift()) {
      const { bubble, character, priority } = said;
      const { emotion, gesture } = bubble;
      // The text of a sticker or an act is only its name.
      const text = bubble.sticker === null && bubble.act === null ? bubble.text : "";
      if (!viewers.isPresent || !(text || emotion || gesture)) continue;
      const media = text ? await this.#voice(said) : null;
      if (text && !(await findBubble(this.#ports.store, bubble.id))?.text) continue; // forgotten while it waited
      const audio = media && Buffer.from(media.bytes).toString("base64");
      const avatar = avatarId(stage.avatars, character.avatar);
      viewers.tell({ kind: "line", line: { text, avatar, emotion, gesture, priority, audio } });
    }
  }

  async #voice({ bubble, character: { voice, speech }, dueAt }: Said): Promise<Media | null> {
    const { store, clock, speak } = this.#ports;
    if (wasSpeechAsked(bubble)) return (await findRecording(store, bubble.id)) ?? null;
    const { conversation, text, turn, emotion } = bubble;
    const now = clock.now();
    const last = this.#voiced.get(conversation);
    // The interval is between replies, so that none is voiced by halves.
    const isSameReply = turn !== null && last?.turn === turn;
    const isTooSoon = last && !isSameReply && now - last.at < speech.minIntervalSeconds * SECOND;
    if (voice === null || !speech.enabled || [...text].length > speech.maxCharacters || isTooSoon || now >= dueAt)
      return null;

    const synthesis = new AbortController();
    this.#synthesis = synthesis;
    const timer = clock.setTimeout(() => synthesis.abort(), dueAt - now);
    const media = await speak({ conversation, text, voice, emotion: emotion ?? undefined }, synthesis.signal);
    clock.clearTimeout(timer);
    if (media) this.#voiced.set(conversation, { turn, at: now });
    return media;
  }
}
