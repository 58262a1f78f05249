import { UserError, verbatim } from "../../../src/base/text.js";
import { DEFAULT_AVATAR, type Pose } from "../../../src/features/stage/avatar.js";
import { mouthAfter } from "../../../src/features/stage/lip-sync.js";
import { advance, NO_SHOW, offer, type Rest, type Show, type StageEvent } from "../../../src/features/stage/show.js";
import { isOpen } from "./figure.js";
import { Player } from "./player.js";
import { Troupe } from "./troupe.js";

const RECONNECT_MS = 2000;

const byId = (id: string): HTMLElement => document.getElementById(id) as HTMLElement;
const player = new Player();
let troupe: Troupe | undefined;
/** The event that `troupe` was made from. */
let cast = "";
let rest: Rest = { state: "idle", avatar: DEFAULT_AVATAR };
let show = NO_SHOW;

function moveTo(next: Show): void {
  const line = next.playing;
  const isSame = line === show.playing;
  show = next;
  if (isSame) return;
  byId("subtitle").textContent = line?.text ?? "";
  if (line?.gesture) troupe?.gesture(line.avatar, line.gesture);
  void player.play(line, () => moveTo(advance(show, performance.now())));
}

function hear({ data }: MessageEvent<string>): void {
  const event: StageEvent = JSON.parse(data);
  if (event.kind === "line") moveTo(offer(show, event.line, performance.now()));
  else if (event.kind === "rest") rest = event.rest;
  else if (!troupe) {
    cast = data;
    troupe = new Troupe(byId("figure"), event.avatars);
    if (event.core) troupe.loadModels(event.core).catch(complain);
  } else if (data !== cast) location.reload(); // the bridge has restarted with other avatars
}

/** In both languages, as the one that OBS's browser reports need not be the operator's. */
function complain(error: Error): void {
  const { zh, en } = error instanceof UserError ? error.text : verbatim(error.message);
  byId("problem").textContent = `Live2D 无法加载：${zh} / Live2D could not be loaded: ${en}`;
}

/** Nobody is there to reload an OBS source, and an EventSource gives up for good after a refusal. */
function connect(): void {
  const events = new EventSource("events");
  events.onmessage = hear;
  events.onerror = (): void => {
    events.close();
    setTimeout(connect, RECONNECT_MS);
  };
}

function drawFrom(before: number, mouthBefore: number): void {
  requestAnimationFrame((now) => {
    const { playing } = show;
    const mouth = mouthAfter(mouthBefore, player.volumeAt(now), now - before);
    const pose: Pose = { state: playing ? "speaking" : rest.state, emotion: playing?.emotion ?? null };
    drawFrom(now, mouth);
    Object.assign(document.body.dataset, { state: pose.state, mouth: isOpen(mouth) ? "open" : "shut" });
    troupe?.draw((playing ?? rest).avatar, pose, mouth);
  });
}

connect();
drawFrom(0, 0);
