import type { MediaKind, SpeakerId } from "../../base/segment.js";
import type { Priority } from "../../model/budget.js";
import type { Flag, Numbered } from "../../store/store.js";

declare module "../../ports/settings.js" {
  interface Settings {
    senses?: SenseSettings;
  }
}

declare module "../../store/store.js" {
  interface WorkKinds {
    sense: true;
  }
  interface Tables {
    attachments: Numbered<AttachmentRow>;
    captions: CaptionRow;
  }
}

/** One media segment that can be put into words. Once it is done, the row only counts toward caps and repeats. */
export interface AttachmentRow {
  id: number;
  conversation: string;
  message: number;
  segment: number;
  speaker: SpeakerId;
  kind: MediaKind;
  storedAt: number;
  /** `idle`: no turn needs it so far. One that is `begun` is never begun again. */
  state: "idle" | "wanted" | "begun" | "done";
  /** When the job takes its next step: to begin it, to give up on an idle one, or to drop a done one. */
  dueAt: number;
  /** That of the turn that wanted it. Null for a sticker that is only being counted. */
  standing: Priority | null;
  /** These two are cleared as the attempt begins. */
  url: string | null;
  handle: string | null;
  /** The day whose caps it counts toward. */
  day: string | null;
  hash: string | null;
}

export interface CaptionRow {
  hash: string;
  /** Null while the call is out, and after one that failed yet may have been billed. */
  caption: string | null;
  askedAt: number;
  /** It is of the operator's own file, so it outlives the messages that hold the same picture. */
  pinned: Flag;
}

export interface SenseSettings {
  /** A vision model is set. */
  sees: boolean;
  waitSeconds: number;
  maxMegabytes: number;
  perMessage: number;
  perSpeakerPerDay: number;
  perDay: number;
  stickersPerDay: number;
}
